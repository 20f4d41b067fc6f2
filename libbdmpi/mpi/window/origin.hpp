// A rank's accesses to the other parts of a window: gathered into batches, sent, and their answers taken. It
// never waits, and knows nothing of epochs.
#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "libbdmpi/mpi/window/wire.hpp"

namespace bdmpi::mpi::window {

// One call of the program's, with checked arguments. `memory.base` is the offset in the target's window.
struct Access {
  Effect effect;
  int target;
  Buffer memory;
  Buffer operand{};
  Buffer compare{};
  Buffer result{};
  bool is_atomic = false;
};

class Origin final : private Withholder {
 public:
  // What is known about one target. It stays where it is for as long as the window lives.
  struct Line {
    int target = 0;
    BatchHeader next;  // The caller may set `gate` before a batch's first access, and `end` after its last.
    bool is_open = false;         // For the caller: an epoch reaches this target.
    bool is_locked = false;       // For the caller: the epoch asked for the lock.
    bool is_exclusive = false;    // For the caller: and for the exclusive one.
    bool is_unconfirmed = false;  // No answer that has been asked for covers all that was sent.
    uint64_t asked = 0;           // These three count answers.
    uint64_t answered = 0;
    uint64_t last_with_data = 0;

   private:
    friend class Origin;
    struct Fetch {
      Buffer into;
      uint64_t bytes;
    };

    std::vector<std::byte> batch_;
    std::array<uint8_t, 2> sent_at_once_{};  // Puts, and atomic accesses, of the present burst.
    TypeRef last_derived_;
    std::vector<Fetch> fetches_;
    size_t fetches_done_ = 0;
    MessageQueue answers_;
  };

  // With `is_shared`, other ranks load from a target's memory, whatever the target is doing.
  Origin(Runtime& runtime, const Comm& comm, bool is_shared)
      : runtime_(runtime), comm_(comm), is_shared_(is_shared) {}
  Origin(const Origin&) = delete;
  Origin& operator=(const Origin&) = delete;
  ~Origin() { std::erase(runtime_.withholders, static_cast<Withholder*>(this)); }

  Line& line(int target);
  std::unordered_map<int, Line>& lines() { return lines_; }

  // Has copied the operand when it returns. True if that made it send.
  bool add(Line& line, const Access& access);

  // The same, for a write that another rank may be watching for. The first few of a burst are sent at once,
  // since the program may go on to wait outside MPI. The rest go when the rank next waits or polls.
  bool add_watched(Line& line, const Access& access);

  // Sends what there is, if anything. With `confirm`, the answer numbered `line.asked` then says that the
  // target has taken it all.
  void send(Line& line, bool confirm);

  // Takes over an answer, perhaps without a slot.
  void arrive(int target, Ref answer);

  // Under a slot: fills the program's buffers from the answers that have come.
  void deliver(Line& line);

  uint64_t pending_fetches() const { return pending_fetches_; }

 private:
  void send_withheld() override;
  void append(Line& line, const void* data, uint64_t bytes);
  void post(Line& line, const Buffer& tail);

  Runtime& runtime_;
  const Comm& comm_;
  const bool is_shared_;
  std::unordered_map<int, Line> lines_;
  std::vector<Line*> in_burst_;
  Instant last_watched_;
  uint64_t gathered_bytes_ = 0;
  uint64_t pending_fetches_ = 0;
};

}  // namespace bdmpi::mpi::window
