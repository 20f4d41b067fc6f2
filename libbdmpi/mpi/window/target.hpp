// A rank's part of a window, as others reach it: its lock, its exposure epochs, and the accesses themselves.
// The rank carries out every access in its own library, under the library's lock, which makes each atomic.
#pragma once

#include <list>
#include <map>
#include <span>
#include <unordered_map>

#include "libbdmpi/mpi/window/wire.hpp"

namespace bdmpi::mpi::window {

// Both take pieces of a packed form in order, with their offsets.
using Source = FunctionRef<void(uint64_t offset, std::byte* to, uint64_t bytes)>;
using Sink = FunctionRef<void(uint64_t offset, const std::byte* from, uint64_t bytes)>;

void apply(const Effect& effect, const Buffer& memory, Source operand, Sink fetched);

class Target {
 public:
  // A dynamic window has no base, and only the memory that is attached to it.
  Target(Runtime& runtime, const Comm& comm, int flavor) : runtime_(runtime), comm_(comm), flavor_(flavor) {}

  void set_memory(std::byte* base, uint64_t bytes);
  std::byte* base() const { return base_; }

  // Both throw Error.
  void attach(const void* address, uint64_t bytes);
  void detach(const void* address);

  // Throws Error if the window is dynamic and `memory` does not begin and end in attached memory.
  void check_attached(const Buffer& memory, int origin) const;

  // Whether other ranks might reach any of `memory` through the window.
  bool may_expose(const Buffer& memory) const;

  // Takes over a batch, perhaps without a slot.
  void arrive(int origin, Ref batch);

  // For the rank itself. If it cannot have the lock at once, it asks with a batch like any other origin.
  bool try_own_lock(Gate lock);
  void release_own_lock();

  void post(std::span<const int> origins);
  uint64_t incomplete() const { return incomplete_; }  // Origins of the exposure epoch.

  // Carries out the writes that were put off while the rank had no slot.
  void catch_up();

 private:
  struct Visitor {
    Ref first{};  // Held at its gate.
    BatchHeader header;
    MessageQueue later;
    Gate lock = Gate::kOpen;  // The one that it holds.
    bool is_in_line = false;
    bool is_posted = false;
  };

  bool is_free_for(Gate lock) const { return !exclusive_ && (lock == Gate::kSharedLock || shared_ == 0); }
  void grant(Visitor& visitor, Gate lock);
  void take_back(Visitor& visitor);
  bool pass_gate(int origin, Visitor& visitor);
  void serve(int origin, Visitor& visitor);
  void serve_line();
  void take(int origin, Ref batch, const BatchHeader& header);
  void carry_out(Ref batch, bool answer);

  Runtime& runtime_;
  const Comm& comm_;
  const int flavor_;
  std::byte* base_ = nullptr;
  std::map<uintptr_t, uint64_t> regions_;  // Sizes by address.
  std::unordered_map<int, Visitor> visitors_;
  std::list<int> line_;  // For the lock: first come, first served.
  int shared_ = 0;
  bool exclusive_ = false;
  uint64_t incomplete_ = 0;
  MessageQueue put_off_;
  uint64_t prepared_in_turn_ = 0;
};

}  // namespace bdmpi::mpi::window
