// What the tests of the store and of the router share: nodes, messages that can be checked, and processes.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "common/segment.hpp"
#include "common/store/envelope.hpp"
#include "common/store/store.hpp"

namespace bdmpi::test {

inline NodeConfig store_config(JobShape shape, uint64_t message_memory, int node = 0,
                               const std::string& scratch = sys::default_scratch_folder()) {
  NodeConfig config{.shape = shape, .node = node, .message_memory = message_memory};
  scratch.copy(config.scratch.data(), config.scratch.size() - 1);
  return config;
}

// Bytes that differ with the seed and with their position.
inline std::vector<std::byte> noise(uint64_t seed, uint64_t bytes) {
  std::vector<uint64_t> words(bytes / sizeof(uint64_t) + 1);
  uint64_t state = seed * 0x9e3779b97f4a7c15;
  for (uint64_t& word : words) word = state = (state ^ state >> 29) * 6364136223846793005 + 1;
  const auto* start = reinterpret_cast<const std::byte*>(words.data());
  return {start, start + bytes};
}

// Below 2^bits, with every order of magnitude as likely as any other.
inline uint64_t random_size(std::mt19937_64& random, uint64_t bits) {
  const uint64_t bound = uint64_t{1} << random() % (bits + 1);
  return random() % bound;
}

// Its contents are noise(context, bytes).
inline Ref noisy_message(MessageStore& store, const MessageHeader& header) {
  const Ref message = make_message(store, header);
  write_message(store, message, 0, noise(header.context, header.bytes).data(), header.bytes);
  return message;
}

inline bool is_intact(MessageStore& store, Ref message) {
  const MessageHeader header = store.at<Envelope>(message).header;
  std::vector<std::byte> bytes(header.bytes);
  read_message(store, message, 0, bytes.data(), bytes.size());
  return bytes.empty() ||
         std::memcmp(bytes.data(), noise(header.context, header.bytes).data(), bytes.size()) == 0;
}

inline struct stat status_of(const sys::Fd& file) {
  struct stat info {};
  if (fstat(file.get(), &info) != 0) sys::throw_errno("fstat");
  return info;
}
inline uint64_t file_size(const sys::Fd& file) { return static_cast<uint64_t>(status_of(file).st_size); }
inline uint64_t space_of(const sys::Fd& file) {
  return static_cast<uint64_t>(status_of(file).st_blocks) * 512;
}

// What the kernel says is in the page cache.
inline uint64_t resident_bytes(const sys::Fd& file) {
  const uint64_t bytes = round_up(file_size(file), kPageBytes);
  if (bytes == 0) return 0;
  const sys::Mapping view(file.get(), 0, bytes);
  std::vector<unsigned char> pages(bytes / kPageBytes);
  if (mincore(view.data(), bytes, pages.data()) != 0) sys::throw_errno("mincore");
  return static_cast<uint64_t>(std::ranges::count_if(pages, [](auto page) { return page & 1U; })) *
         kPageBytes;
}

inline void expect_no_spill(Segment& segment) {
  EXPECT_EQ(segment.node().store.spill_live_bytes, 0U);
  EXPECT_EQ(segment.node().store.spill_cached_bytes, 0U);
  EXPECT_EQ(resident_bytes(segment.files().spill), 0U);
  EXPECT_LE(space_of(segment.files().spill), 64 * kKiB);  // The file system's own index may stay.
}

// Runs body(0) to body(count - 1) at once, each in a process, and fails the test if any fails or hangs.
inline void in_processes(int count, const std::function<void(int)>& body) {
  std::fflush(nullptr);
  std::vector<pid_t> children;
  for (int index = 0; index < count; ++index) {
    children.push_back(fork());
    ASSERT_GE(children.back(), 0);
    if (children.back() != 0) continue;
    alarm(100);
    try {
      body(index);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

}  // namespace bdmpi::test
