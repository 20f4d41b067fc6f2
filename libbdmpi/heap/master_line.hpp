// The paged heap's dealings with the master: how much anonymous memory it may map, and what it reports.
// Never allocates.
#pragma once

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>

#include "common/segment.hpp"

namespace bdmpi::heap {

// Until `attach`, it keeps an account of its own, with the allowance that the environment gives. Without
// one, or after `detach`, the allowance is unlimited. `grow` runs without the heap's lock, the rest with it.
class MasterLine {
 public:
  void start();
  void attach(Segment& segment, int local);
  void detach();

  MemoryAccount& account() { return record_ != nullptr ? record_.load()->memory : own_; }
  const char* scratch_folder() const { return folder_.data(); }
  bool node_is_paging() const { return record_ != nullptr && segment_->node().paging; }

  bool covers(uint64_t more) { return account().anonymous_mapped + more <= account().anonymous_allowed; }

  // Asks the master to make room for `more`, and waits for its answer.
  void grow(uint64_t more);

  // Both take printf formats that complete "rank 3 ...".
  __attribute__((format(printf, 2, 3))) void warn(const char* format, ...);
  [[noreturn]] __attribute__((format(printf, 2, 3))) void fail(const char* format, ...);

  // Why `bytes` more could not go to the scratch file, and what to do; for the calls above.
  std::array<char, 768> explain(int error, uint64_t bytes) const;

 private:
  void print(const char* text);

  MemoryAccount own_{};
  Segment* segment_ = nullptr;
  std::atomic<RankRecord*> record_ = nullptr;
  int local_ = 0;
  std::array<char, PATH_MAX> folder_{};
};

}  // namespace bdmpi::heap
