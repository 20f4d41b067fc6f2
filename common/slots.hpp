// The run slots of a node, which ranks pass among themselves without the master.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace bdmpi {

// A rank is blocked, ready, running (it holds a slot) or done. The master's whole control is which ranks
// are admitted: whoever frees a slot or readies a rank hands a free slot to the next admitted, ready rank
// in round-robin order. Lock-free and free of I/O. Every access is sequentially consistent: a process
// first publishes its change and then looks at the others', so of two that race, one sees both.
class Slots {
 public:
  using Word = std::atomic<uint8_t>;
  enum Flag : uint8_t {
    kReady = 1,
    kRunning = 2,
    kDone = 4,
    kAdmitted = 8,
    kUnborn = 16,          // Has no process yet: the master starts one when the rank is given a slot.
    kSlotReassigned = 32,  // Running, but its slot has gone to the others.
    kPolling = 64,         // Ready only because it yielded.
  };

  // `ready` and `shut_out` trail the words by an instant, and so may be negative.
  struct Counts {
    std::atomic<int> free;
    std::atomic<int> ready;
    std::atomic<int> shut_out;  // Ready but not admitted.
  };

  class Waker {
   public:
    virtual void wake_rank(int local) = 0;
    virtual void wake_master() = 0;

   protected:
    ~Waker() = default;
  };

  Slots(Counts& counts, std::span<Word> words, Waker& waker)
      : counts_(counts), words_(words), waker_(waker) {}

  // Makes every rank unborn and ready, with `slots` free.
  void initialize(int slots);

  uint8_t flags(int local) const { return words_[static_cast<size_t>(local)].load(); }
  bool running(int local) const { return (flags(local) & kRunning) != 0; }
  int ready() const { return counts_.ready.load(); }
  int shut_out() const { return counts_.shut_out.load(); }

  // Anyone's call. Does nothing unless the rank is blocked.
  void make_ready(int local);

  // A running rank gives up its slot. `becomes` is 0 (blocked), kReady, or kReady | kPolling.
  void release(int local, uint8_t becomes, bool stay_admitted);

  // The master's calls.
  void admit(int local);
  bool revoke(int local);  // False when the rank is running.
  void mark_born(int local);
  void reassign(int local);
  void finish(int local);

 private:
  // Applies `change` to the rank's word and keeps the counts in step. Returns the word as it was.
  template <class Change>
  uint8_t update(int local, Change change);
  bool take_free_slot();
  void dispatch(int after);

  Counts& counts_;
  std::span<Word> words_;
  Waker& waker_;
};

}  // namespace bdmpi
