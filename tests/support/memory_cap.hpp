// A hard memory limit with no swap: a child of $BDMPI_TEST_CGROUP or of this process's cgroup, v1 or v2.
//
//   const MemoryCap cap(256 * kMiB);
//   SKIP_WITHOUT_CAP(cap);
//   const Result result = bdmpiexec({"-ns", "8", program("sweep")}).under(cap).run();
//   EXPECT_EQ(cap.oom_kills(), 0);
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bdmpi::test {

class MemoryCap {
 public:
  explicit MemoryCap(uint64_t bytes);
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap();  // Kills what still runs under the cap, and removes the cgroup.

  // Why the cap could not be made; empty when it is in force.
  const std::string& problem() const { return problem_; }
  const std::string& folder() const { return folder_; }

  // Page cache included. Nothing on cgroup v2 before Linux 5.19, which keeps no peak.
  std::optional<uint64_t> peak_bytes() const;
  uint64_t oom_kills() const;

 private:
  void create(uint64_t bytes);

  std::string folder_;
  std::string problem_;
  bool v1_ = false;
};

}  // namespace bdmpi::test

#define SKIP_WITHOUT_CAP(cap) \
  if (!(cap).problem().empty()) GTEST_SKIP() << "no memory cap: " << (cap).problem()
