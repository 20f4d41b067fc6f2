// The memory that a master shares with its slaves: a nameless, sparse file that starts as zeros.
#pragma once

#include <array>
#include <atomic>
#include <boost/interprocess/offset_ptr.hpp>
#include <climits>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "common/job_shape.hpp"
#include "common/memory_account.hpp"
#include "common/slots.hpp"
#include "common/store/inbox.hpp"
#include "common/store/store_state.hpp"
#include "common/sys.hpp"
#include "common/trace/account.hpp"
#include "common/wait_report.hpp"

namespace bdmpi {

struct MessageHeader;

// Fixed before the first slave starts.
struct NodeConfig {
  JobShape shape;
  int node = 0;
  int slots = 1;                       // -nr
  int critical_slots = 1;              // -nc
  bool has_spare_core = false;         // The node has more cores than slots.
  uint64_t inline_limit = 16 * kKiB;   // -im; at most 128 KiB
  uint64_t message_memory = 1 * kMiB;  // -sm
  uint64_t transit_memory = 0;         // For the whole node.
  uint64_t spill_memory = 0;           // Spilled data up to this much is expected to stay in the page cache.
  std::array<char, PATH_MAX> scratch{};  // -wd, absolute
  std::optional<Instant> trace_began{};  // With -trace: when the job began.

  int slaves() const { return shape.slaves(node); }
  int first_rank() const { return shape.first_rank(node); }
};

enum class Stage : uint32_t {
  kUnclaimed,
  kInitialized,
  kFinalized,
  kAborted,  // The rank is ending the job; `abort_code` and `abort_reason` were written first.
};

struct RankRecord {
  Inbox inbox;

  // Messages and notifications so far, and the count at which the rank's wait may be over (zero: none).
  alignas(kCacheLine) std::atomic<uint64_t> arrivals;
  std::atomic<uint64_t> wake_at;

  // The futex that the rank's threads sleep on, and how many do.
  alignas(kCacheLine) std::atomic<uint32_t> bell;
  std::atomic<uint32_t> sleepers;

  alignas(kCacheLine) std::atomic<Stage> stage;
  std::atomic<uint64_t> turns;                // Begun so far.
  std::atomic<uint64_t> supersteps;           // Collectives over all ranks that it has finished.
  std::atomic<uint64_t> marks;                // Calls of BDMPI_Superstep.
  std::atomic<bool> mark_follows_collective;  // Of the last: it stands for that collective's end.
  std::atomic<bool> wants_critical;
  std::atomic<bool> spare_slot;  // A thread has long been blocked in MPI while others kept the slot.
  MemoryAccount memory;
  Inquiry inquiry;
  trace::Account trace;

  int abort_code;
  std::array<char, 1024> abort_reason;  // Completes "rank 3 ...", as in "called MPI_Abort with code 7".
};

struct NodeRecord {
  uint64_t version;
  NodeConfig config;
  boost::interprocess::offset_ptr<RankRecord> ranks;
  boost::interprocess::offset_ptr<Slots::Word> slot_words;
  boost::interprocess::offset_ptr<char> trace_rings;
  boost::interprocess::offset_ptr<std::byte> arenas;

  alignas(kCacheLine) Slots::Counts slot_counts;
  alignas(kCacheLine) std::atomic<bool> paging;  // The job has not fitted its budget at some time.
  std::atomic<int> in_critical;
  // From the master's looks at the host, if the budget follows it. The count rises at each that finds it not
  // full.
  std::atomic<bool> host_is_tight;
  std::atomic<bool> host_is_full;
  std::atomic<uint32_t> looks_with_room;
  std::atomic<uint64_t> shared_region_bytes;  // What shared windows may keep in memory.
  // Where the collectives of the predefined communicators begin; libbdmpi gives them their meaning.
  std::array<std::atomic<Ref>, 4> first_collective;
  alignas(kCacheLine) std::atomic<bool> master_rung;
  std::atomic<bool> trace_is_filling;  // Some rank's ring should be emptied now.
  Inbox outbox;                        // Messages for other nodes. The master is its receiver.
  // The bytes of large messages that the master has yet to send. It raises the bell as they leave.
  alignas(kCacheLine) std::atomic<uint64_t> outbound_bytes;
  std::atomic<uint32_t> outbound_bell;
  std::atomic<uint32_t> outbound_sleepers;

  StoreState store;
};

// One process's view of the segment, with the node's other shared descriptors. Thread-safe.
class Segment final : private Slots::Waker {
 public:
  struct Files {
    sys::Fd memory;
    sys::Fd spill;
    sys::Fd master_bell;  // An eventfd, non-blocking.
  };

  // Both throw std::exception with a message fit for the user.
  explicit Segment(const NodeConfig& config);  // Creates a node's segment and spill file.
  explicit Segment(Files files);               // Joins one.
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;

  const Files& files() const { return files_; }
  NodeRecord& node() const { return *reinterpret_cast<NodeRecord*>(mapping_.data()); }
  const NodeConfig& config() const { return node().config; }
  RankRecord& rank(int local) const { return ranks_[local]; }
  Slots& slots() { return slots_; }

  bool traced() const { return config().trace_began.has_value(); }
  char* trace_ring(int local) const {
    return node().trace_rings.get() + ptrdiff_t{local} * (trace::kRingBytes + trace::kLogbookBytes);
  }

  // Puts a blocked rank among those that wait for a slot.
  void make_ready(int local);

  // The store's shared memory: page-aligned, MessageStore::arena_bytes long, and the end of the segment.
  std::span<std::byte> arenas() const;

  // Passes a message to the rank that it names: to its inbox, or to the master for another node.
  void post(MessageStore& store, Ref message);

  // The master's call, when a message from the outbox has left the node or has been dropped.
  void sent(const MessageHeader& header);

  // Tells a rank that something it may be waiting for has happened. Counts as one arrival.
  void notify(int local, bool urgent = false);

  // Tells the master that the rank is ending the job. Never allocates.
  void announce_abort(int local, int code, std::string_view reason);

  // Wakes the rank's sleeping threads, with or without a slot.
  void wake_rank(int local) override;

  // Makes `master_bell` readable. The master calls `clear_master_bell` before it looks for work.
  void wake_master() override;
  void clear_master_bell();

 private:
  Files files_;
  sys::Mapping mapping_;
  RankRecord* ranks_;
  Slots slots_;
};

}  // namespace bdmpi
