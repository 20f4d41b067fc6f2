// The spill file: its page cache as the kernel sees it, its size, and disks that refuse.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include <deque>

#include "common/store/spill_cache.hpp"
#include "tests/support/files.hpp"
#include "tests/unit/store_support.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Spill : public testing::Test {
 protected:
  static constexpr uint64_t kLimit = 4 * kMiB;
  // Two processes' lags, and the pieces that they are working on.
  static constexpr uint64_t kMostCached = kLimit + DropBehind::kSlackBytes + 2 * kSpillExtentBytes;

  uint64_t resident() const { return resident_bytes(segment.files().spill); }

  void expect_bounded_and_counted() const {
    EXPECT_LE(resident(), kMostCached);
    EXPECT_LE(state.spill_cached_bytes, kMostCached);
    EXPECT_LE(resident(), state.spill_cached_bytes);
  }

  void flood(int messages, uint64_t bytes) {
    state.spill_cache_limit = kLimit;
    const int often = std::max(1, messages / 20);
    for (int tag = 0; tag < messages; ++tag) {
      segment.post(sender, noisy_message(sender, {static_cast<uint64_t>(tag), bytes, 1, 0, tag, 0, false}));
      if (tag % often == 0) expect_bounded_and_counted();
    }
    EXPECT_GT(state.spill_live_bytes, 3 * kMostCached);
    for (int tag = 0; tag < messages; ++tag) {
      const Ref message = segment.rank(1).inbox.pop(receiver);
      ASSERT_EQ(receiver.at<Envelope>(message).header.tag, tag);
      ASSERT_TRUE(is_intact(receiver, message));
      if (tag % often == 0) expect_bounded_and_counted();
      release_message(receiver, message);
    }
    EXPECT_EQ(state.spill_live_bytes, 0U);
  }

  Segment segment{store_config({2, 1}, 64 * kKiB)};
  StoreState& state = segment.node().store;
  MessageStore sender{segment, 0};
  MessageStore receiver{segment, 1};
};

TEST_F(Spill, CacheIsBoundedForOneByteMessages) { flood(700'000, 1); }
TEST_F(Spill, CacheIsBoundedForInlineMessages) { flood(4000, 16'000); }
TEST_F(Spill, CacheIsBoundedForPayloadsThatShareExtents) { flood(700, 100'001); }
TEST_F(Spill, CacheIsBoundedForOneHugeMessage) { flood(1, 64 * kMiB + 1); }

TEST_F(Spill, CacheIsBoundedForUnalignedSlicesOfAPayload) {
  constexpr uint64_t kSlice = 70'001;
  constexpr uint64_t kSlices = 800;
  state.spill_cache_limit = kLimit;
  const Payload payload = sender.create(kSlice * kSlices);
  for (uint64_t i = 0; i < kSlices; ++i) sender.write(payload, i * kSlice, noise(i, kSlice).data(), kSlice);
  expect_bounded_and_counted();
  std::vector<std::byte> slice(kSlice);
  for (uint64_t step = 0; step < kSlices; ++step) {
    const uint64_t i = step * 37 % kSlices;
    receiver.read(payload, i * kSlice, slice.data(), kSlice);
    ASSERT_EQ(std::memcmp(slice.data(), noise(i, kSlice).data(), kSlice), 0);
  }
  expect_bounded_and_counted();
}

TEST_F(Spill, TrimFollowsAFallingLimitAndLosesNothing) {
  std::vector<Ref> messages;
  messages.reserve(3000);
  for (uint64_t i = 0; i < 3000; ++i) {
    messages.push_back(noisy_message(sender, {i, i % 300 == 0 ? 2 * kMiB + i : 9 * i, 1, 0, 0, 0, false}));
  }
  EXPECT_GE(state.spill_cached_bytes, 50 * kMiB);
  sender.rest();
  for (const uint64_t limit : {20 * kMiB, uint64_t{0}}) {
    state.spill_cache_limit = limit;
    trim_spill_cache(segment);
    EXPECT_LE(state.spill_cached_bytes, limit);
    EXPECT_GE(state.spill_cached_bytes + kSpillExtentBytes, limit);
    EXPECT_LE(resident(), limit);
  }
  for (const Ref message : messages) ASSERT_TRUE(is_intact(receiver, message));
}

TEST_F(Spill, OffsetsAreReusedAroundLongLivedMessages) {
  std::mt19937_64 random(2);
  std::deque<Ref> recent;
  for (int i = 0; i < 3000; ++i) {
    const uint64_t bytes = random_size(random, 23);
    const Ref message = make_message(sender, {0, bytes + 1, 1, 0, 0, 0, false});
    write_message(sender, message, bytes, "x", 1);
    if (i % 1000 != 999) recent.push_back(message);
    if (recent.size() <= 8) continue;
    release_message(receiver, recent.front());
    recent.pop_front();
  }
  EXPECT_GT(state.spilled_bytes, 800 * kMiB);
  EXPECT_LT(file_size(segment.files().spill), 64 * kMiB);
}

TEST_F(Spill, PayloadsReachPastFourGiB) {
  const Payload payload = sender.create(9 * kGiB);
  EXPECT_EQ(receiver.size(payload), 9 * kGiB);
  const std::array offsets{uint64_t{0}, 2 * kGiB - 50, 4 * kGiB - 50, 8 * kGiB, 9 * kGiB - 100};
  for (const uint64_t offset : offsets) sender.write(payload, offset, noise(offset, 100).data(), 100);
  for (const uint64_t offset : offsets) {
    std::vector<std::byte> found(100);
    receiver.read(payload, offset, found.data(), found.size());
    EXPECT_TRUE(found == noise(offset, 100)) << offset;
  }
  receiver.release(payload);
  expect_no_spill(segment);
}

TEST_F(Spill, ImpossibleSizesAreErrors) {
  for (const uint64_t bytes : {kMaxSpillBytes + 1, uint64_t{UINT64_MAX}}) {
    EXPECT_THAT([&] { sender.create(bytes); },
                ThrowsMessage<std::system_error>(HasSubstr("buffers at most")));
  }
  expect_no_spill(segment);
}

TEST_F(Spill, ASenderIsAskedToYieldOnlyAfterSpillingMuch) {
  state.spill_cache_limit = 20 * kMiB;
  for (int i = 0; i < 2000; ++i) sender.release(sender.allocate(16 * kKiB));
  sender.create(9 * kMiB);
  EXPECT_FALSE(sender.should_yield());
  sender.create(2 * kMiB);
  EXPECT_TRUE(sender.should_yield());
  EXPECT_FALSE(sender.should_yield());
}

// Sends until the store refuses. What was accepted must be intact, and its space must be usable again.
void expect_clean_refusal(Segment& segment, uint64_t bytes, const std::string& error) {
  for (int round = 0; round < 2; ++round) {
    MessageStore store(segment, 0);
    std::vector<Ref> accepted;
    Ref partial{};
    const auto fill = [&] {
      for (uint64_t seed = 0; seed < 100'000; ++seed) {
        partial = make_message(store, {seed, bytes, 0, 0, 0, 0, false});
        write_message(store, partial, 0, noise(seed, bytes).data(), bytes);
        accepted.push_back(std::exchange(partial, Ref{}));
      }
    };
    EXPECT_THAT(fill, ThrowsMessage<std::system_error>(testing::ContainsRegex(error))) << bytes;
    EXPECT_GT(accepted.size() * bytes, 2 * kMiB);
    if (partial != Ref{}) release_message(store, partial);
    for (const Ref message : accepted) {
      ASSERT_TRUE(is_intact(store, message));
      release_message(store, message);
    }
  }
  expect_no_spill(segment);
}

constexpr std::array<uint64_t, 3> kSizes{1000, 100'000, 3 * kMiB};

TEST_F(Spill, AFileSizeLimitIsAnErrorAndNoSignal) {
  in_processes(1, [&](int) {
    const rlimit limit{7 * kMiB, 7 * kMiB};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
    for (const uint64_t bytes : kSizes)
      expect_clean_refusal(segment, bytes, "file size limit of 7.* ulimit -f$");
  });
}

// The mount is private to the calling process, and goes with it.
bool mount_small_disk(const std::string& folder) {
  return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
         mount("tmpfs", folder.c_str(), "tmpfs", 0, "size=5m") == 0;
}

TEST(FullDisk, IsAnErrorThatNamesTheFolder) {
  const TempDir folder;
  in_processes(1, [&](int) {
    if (!mount_small_disk(folder.path())) return static_cast<void>(folder.write("refused", ""));
    Segment segment(store_config({1, 1}, 64 * kKiB, 0, folder.path()));
    for (const uint64_t bytes : kSizes) {
      expect_clean_refusal(segment, bytes,
                           "^scratch folder /.* is full \\(a message needs [0-9.]+ [KM]?i?B more\\); "
                           "free space or pass -wd$");
    }
  });
  if (!folder.entries().empty()) GTEST_SKIP() << "this user may not mount a tmpfs";
}

}  // namespace
}  // namespace bdmpi::test
