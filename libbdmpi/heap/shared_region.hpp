// Memory that several ranks of a node map, and that counts once against its budget. A small region is a
// memfd. A large one is a nameless file in the scratch folder, of which only a quota stays in memory between
// turns.
#pragma once

#include <unistd.h>

#include <cstdint>

#include "common/segment.hpp"
#include "common/sys.hpp"

namespace bdmpi::heap {

// Calls need the library's lock. The constructors throw std::system_error. If the disk loses some of a
// region, the job ends: at the next trim, or else when the region or the process does.
class SharedRegion {
 public:
  // What the other ranks need in order to join, for as long as the creator's region lives.
  struct Ticket {
    int32_t process = 0;
    int32_t fd = -1;
    uint64_t quota = 0;
    bool on_disk = false;
  };

  SharedRegion(Segment& segment, int local, uint64_t bytes);
  SharedRegion(const Ticket& ticket, uint64_t bytes);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion();

  Ticket ticket() const;
  // Once all have joined, only a region that is trimmed or on disk needs its descriptor.
  void end_joining() {
    if (!is_paged()) file_.reset();
  }
  std::byte* data() const { return mapping_.data(); }

  // At the end of a turn: brings each region of this rank's back within its quota.
  static void trim_all() {
    for (SharedRegion* region = first_paged; region != nullptr; region = region->next_paged_) region->trim();
  }

 private:
  bool is_paged() const { return on_disk_ || mapping_.size() > quota_; }
  void map(uint64_t bytes);
  void trim();
  void check_write_back() const;
  [[gnu::destructor]] static void check_all();

  static inline SharedRegion* first_paged = nullptr;

  Segment* charged_to_ = nullptr;
  uint64_t quota_ = 0;
  bool on_disk_ = false;
  pid_t process_ = getpid();
  sys::Fd file_;
  sys::Mapping mapping_;
  SharedRegion* next_paged_ = nullptr;
  long faults_ = 0;
};

}  // namespace bdmpi::heap
