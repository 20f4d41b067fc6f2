// The store and the inbox against a simple model, in one process and in several.
#include <gmock/gmock.h>
#include <sched.h>

#include <csignal>
#include <set>

#include "common/store/spill_cache.hpp"
#include "tests/unit/store_support.hpp"

namespace bdmpi::test {
namespace {

struct Pressure {
  const char* name;
  uint64_t message_memory;
  uint64_t cache_limit;
};

class StoreUnder : public testing::TestWithParam<Pressure> {
 protected:
  static constexpr int kSlaves = 4;

  StoreUnder() { segment.node().store.spill_cache_limit = GetParam().cache_limit; }

  Segment segment{store_config({kSlaves, 1}, GetParam().message_memory)};
};

INSTANTIATE_TEST_SUITE_P(, StoreUnder,
                         testing::Values(Pressure{"Ample", 8 * kMiB, UINT64_MAX},
                                         Pressure{"TinyArenas", 4 * kKiB, UINT64_MAX},
                                         Pressure{"TinyCache", 64 * kKiB, 64 * kKiB}),
                         [](const auto& test) { return test.param.name; });

// A record or a payload, and what it should hold.
struct Modelled {
  Ref record{};
  Payload payload{};
  std::vector<std::byte> bytes;
  uint32_t references = 1;

  void write(MessageStore& store, uint64_t offset, const std::vector<std::byte>& data) {
    std::ranges::copy(data, bytes.data() + offset);
    if (payload != Payload{}) return store.write(payload, offset, data.data(), data.size());
    std::ranges::copy(data, static_cast<std::byte*>(store.address(record)) + offset);
  }
  bool matches(MessageStore& store) const {
    std::vector<std::byte> found(bytes.size());
    if (payload != Payload{}) {
      if (store.size(payload) != bytes.size()) return false;
      store.read(payload, 0, found.data(), found.size());
    } else {
      std::copy_n(static_cast<std::byte*>(store.address(record)), found.size(), found.data());
    }
    return bytes.empty() || std::memcmp(found.data(), bytes.data(), bytes.size()) == 0;
  }
  void retain(MessageStore& store, uint32_t count) {
    payload != Payload{} ? store.retain(payload, count) : store.retain(record, count);
    references += count;
  }
  void release(MessageStore& store) {
    payload != Payload{} ? store.release(payload) : store.release(record);
    --references;
  }
};

TEST_P(StoreUnder, AnyViewMayUseWhatAnotherAllocated) {
  std::mt19937_64 random(1);
  std::vector<std::unique_ptr<MessageStore>> views;
  for (int owner = 0; owner <= kSlaves; ++owner)
    views.push_back(std::make_unique<MessageStore>(segment, owner));
  std::vector<Modelled> live;

  for (int step = 0; step < 8000; ++step) {
    const auto owner = static_cast<int>(random() % views.size());
    MessageStore& store = *views[owner];
    const uint64_t choice = random() % 100;
    if (choice < 30 || live.empty()) {
      Modelled& made = live.emplace_back();
      made.bytes.resize(random_size(random, choice < 8 ? 22 : 18));
      if (choice < 8 || made.bytes.size() > MessageStore::kMaxRecordBytes) {
        made.payload = store.create(made.bytes.size());
      } else {
        made.record = store.allocate(made.bytes.size());
        ASSERT_EQ(reinterpret_cast<uintptr_t>(store.address(made.record)) % 16, 0U);
      }
      made.write(store, 0, noise(random(), made.bytes.size()));
      continue;
    }
    Modelled& some = live[random() % live.size()];
    if (choice < 35) {
      some.retain(store, 1 + random() % 2);
    } else if (choice < 50) {
      const uint64_t offset = random() % (some.bytes.size() + 1);
      some.write(store, offset, noise(random(), random() % (some.bytes.size() - offset + 1)));
    } else if (choice < 96 - (step / 1000 % 2 == 0 ? 25 : 0)) {
      ASSERT_TRUE(some.matches(store)) << "step " << step;
      some.release(store);
      std::erase_if(live, [](const Modelled& each) { return each.references == 0; });
    } else if (choice == 97) {
      store.rest();
    } else if (choice == 98) {
      trim_spill_cache(segment);
    } else if (choice == 99) {
      views[owner].reset();
      views[owner] = std::make_unique<MessageStore>(segment, owner);
    }
  }
  for (Modelled& each : live) {
    ASSERT_TRUE(each.matches(*views[0]));
    while (each.references > 0) each.release(*views[0]);
  }
  views.clear();
  EXPECT_GT(segment.node().store.spilled_bytes, 0U);
  expect_no_spill(segment);

  // Nothing has leaked if every page of every arena can be had again.
  for (int owner = 0; owner < kSlaves; ++owner) {
    MessageStore store(segment, owner);
    for (uint64_t bytes = 0; bytes < GetParam().message_memory; bytes += kPageBytes) {
      ASSERT_FALSE(is_spilled(store.allocate(kPageBytes))) << "owner " << owner << " after " << bytes;
    }
  }
}

TEST_P(StoreUnder, ProcessesExchangeMessagesIntactAndInOrder) {
  constexpr int kEach = 4000;
  in_processes(kSlaves + 1, [&](int me) {
    if (me == kSlaves) {  // The master trims all the while.
      for (int round = 0; round < 200; ++round, usleep(1000)) trim_spill_cache(segment);
      return;
    }
    MessageStore store(segment, me);
    Inbox& inbox = segment.rank(me).inbox;
    std::mt19937_64 random(me);
    std::array<int, kSlaves> expected{};
    for (int sent = 0, received = 0; sent < kEach || received < kEach * kSlaves;) {
      for (uint64_t burst = random_size(random, 8); burst > 0 && sent < kEach; --burst, ++sent) {
        const uint64_t bytes = random_size(random, random() % 50 == 0 ? 21 : 12);
        MessageHeader header{random(), bytes, 0, me, sent, 0, false};
        const Payload shared = random() % 4 == 0 ? store.create(bytes) : Payload{};
        if (shared != Payload{}) store.write(shared, 0, noise(header.context, bytes).data(), bytes);
        for (; header.destination < kSlaves; ++header.destination) {
          segment.post(store, shared != Payload{} ? wrap_payload(store, header, shared)
                                                  : noisy_message(store, header));
        }
        if (shared != Payload{}) store.release(shared);
      }
      for (uint64_t burst = random_size(random, 10); burst > 0; --burst, ++received) {
        const Ref message = inbox.pop(store);
        if (message == Ref{}) break;
        const MessageHeader header = store.at<Envelope>(message).header;
        ASSERT_EQ(header.destination, me);
        ASSERT_EQ(header.tag, expected.at(header.source)++);
        ASSERT_TRUE(is_intact(store, message));
        release_message(store, message);
      }
      if (sent == kEach) usleep(50);
    }
    EXPECT_TRUE(inbox.drained());
    EXPECT_EQ(inbox.pop(store), Ref{});
  });
  expect_no_spill(segment);
}

TEST(MessageStore, PingPongReusesAFewLinesDespiteLongLivedRecords) {
  Segment segment(store_config({2, 1}, 64 * kKiB));
  MessageStore sender(segment, 0);
  MessageStore receiver(segment, 1);

  // One record survives in every page.
  std::vector<Ref> all;
  do {
    all.push_back(sender.allocate(64));
  } while (!is_spilled(all.back()));
  for (size_t i = 0; i < all.size(); ++i) {
    if (i % 40 != 1 || is_spilled(all[i])) receiver.release(all[i]);
  }

  const uint64_t spilled = segment.node().store.spilled_bytes;
  std::set<Ref> seen;
  for (uint64_t round = 0; round < 10000; ++round) {
    segment.post(sender, noisy_message(sender, {round, 8, 1, 0, 0, 0, false}));
    ASSERT_FALSE(segment.rank(1).inbox.drained());
    const Ref message = segment.rank(1).inbox.pop(receiver);
    ASSERT_TRUE(segment.rank(1).inbox.drained());
    ASSERT_EQ(reinterpret_cast<uintptr_t>(receiver.address(message)) % kCacheLine, 0U);
    seen.insert(message);
    release_message(receiver, message);
  }
  EXPECT_EQ(segment.node().store.spilled_bytes, spilled);
  EXPECT_LE(seen.size(), 2 * kPageBytes / kCacheLine);
}

TEST(MessageStore, IdleSlavesKeepLittleSharedMemory) {
  constexpr int kSlaves = 1024;
  constexpr int kBusy = 64;
  Segment segment(store_config({kSlaves, 1}, kMiB));
  MessageStore master(segment, kSlaves);
  const StoreState& state = segment.node().store;
  std::vector<std::unique_ptr<MessageStore>> slaves;
  std::vector<Ref> records;
  slaves.reserve(kSlaves);
  for (int local = 0; local < kSlaves; ++local) {
    MessageStore& store = *slaves.emplace_back(std::make_unique<MessageStore>(segment, local));
    for (int i = 0; i < (local < kBusy ? 900 : 1); ++i) {
      records.push_back(store.allocate(1000 - i % 2 * 500));
      std::memset(store.address(records.back()), 1, 500);
    }
  }
  const uint64_t tables = (kSlaves + 512) * kPageBytes;
  EXPECT_GT(state.shared_bytes, kBusy * 800 * kKiB);
  EXPECT_GE(space_of(segment.files().memory), state.shared_bytes);

  // The owners do nothing more, as if blocked.
  for (const Ref record : records) master.release(record);
  EXPECT_LE(state.shared_bytes, kSlaves * kPageBytes + kBusy * 128 * kKiB);
  EXPECT_LE(space_of(segment.files().memory), state.shared_bytes + tables);
  EXPECT_EQ(state.spilled_bytes, 0U);
}

TEST(MessageStore, AKilledSenderStopsNobody) {
  for (int round = 0; round < 20; ++round) {
    Segment segment(store_config({3, 1}, 16 * kKiB));
    const pid_t victim = fork();
    ASSERT_GE(victim, 0);
    if (victim == 0) {
      alarm(60);
      MessageStore store(segment, 0);
      for (int tag = 0;; ++tag) {
        segment.post(store, noisy_message(store, {7, tag % 100 == 0 ? 20000U : 8U, 1, 0, tag, 0, false}));
      }
    }
    while (segment.rank(1).arrivals < 50U * round + 1) usleep(20);
    kill(victim, SIGKILL);
    waitpid(victim, nullptr, 0);

    MessageStore store(segment, 1);
    int received = 0;
    for (Ref message{}; (message = segment.rank(1).inbox.pop(store)) != Ref{};) {
      ASSERT_EQ(store.at<Envelope>(message).header.tag, received++);
      ASSERT_TRUE(is_intact(store, message));
      release_message(store, message);
    }
    EXPECT_GE(static_cast<uint64_t>(received), segment.rank(1).arrivals);
    segment.post(store, noisy_message(store, {9, 3 * kMiB, 2, 1, 0, 0, false}));
    EXPECT_TRUE(is_intact(store, segment.rank(2).inbox.pop(store)));
  }
}

TEST(MessageStore, AForkedChildsCopyFreesNothing) {
  Segment segment(store_config({1, 1}, kPageBytes));
  auto store = std::make_unique<MessageStore>(segment, 0);
  std::set<Ref> records{store->allocate(64)};
  in_processes(1, [&](int) { store.reset(); });
  for (int i = 0; i < 200; ++i) ASSERT_TRUE(records.insert(store->allocate(64)).second);
}

TEST(MessageStore, RefusesAccessPastTheEnd) {
  Segment segment(store_config({1, 1}, kMiB));
  MessageStore store(segment, 0);
  EXPECT_THROW(store.allocate(MessageStore::kMaxRecordBytes + 1), std::length_error);
  std::array<char, 2> two{};
  for (const uint64_t bytes : {uint64_t{10}, kMiB}) {
    const Ref message = make_message(store, {0, bytes, 0, 0, 0, 0, false});
    EXPECT_THROW(write_message(store, message, bytes - 1, two.data(), 2), std::out_of_range);
    EXPECT_THROW(read_message(store, message, UINT64_MAX, two.data(), 2), std::out_of_range);
    EXPECT_THROW(store.write(store.create(bytes), bytes - 1, two.data(), 2), std::out_of_range);
  }
}

}  // namespace
}  // namespace bdmpi::test
