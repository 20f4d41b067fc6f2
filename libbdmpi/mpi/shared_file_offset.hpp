// What MPI calls a file's shared pointer. Rank 0 keeps it and serves the others' urgent messages, with or
// without a slot, so it needs no lock and no second file.
#pragma once

#include <map>

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

class SharedFileOffset final : private Mailroom::Listener {
 public:
  SharedFileOffset(Runtime& runtime, const Comm& comm);
  SharedFileOffset(const SharedFileOffset&) = delete;
  SharedFileOffset& operator=(const SharedFileOffset&) = delete;
  ~SharedFileOffset();

  // Returns the position before the addition.
  uint64_t fetch_add(CallSite site, uint64_t bytes);

  // All members call it alike, when none is in fetch_add. It sends nothing: the next request carries it.
  void reset(uint64_t position) { origin_ = {origin_.resets + 1, position}; }

 private:
  struct Position {
    uint64_t resets = 0;
    uint64_t bytes = 0;
  };
  struct Note {
    uint64_t ticket;  // Tells a rank's threads apart.
    Position origin;
    uint64_t bytes;  // To add; in the answer, the position.
  };

  void on_message(Ref message) override;
  uint64_t serve(const Note& request);
  void send(int rank, Note note);

  Runtime& runtime_;
  const Comm& comm_;
  Position origin_;
  Position current_;  // On rank 0.
  uint64_t last_ticket_ = 0;
  std::map<uint64_t, uint64_t> answers_;
};

}  // namespace bdmpi::mpi
