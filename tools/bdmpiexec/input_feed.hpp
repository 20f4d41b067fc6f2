// Passes bdmpiexec's stdin to Hydra no faster than rank 0 reads it, so that endless input costs nothing.
#pragma once

#include <cstdint>
#include <memory>

#include "common/sys.hpp"
#include "launch/process/signals.hpp"

namespace bdmpi {

// A thread does the reading, since stdin may be a file, a pipe or a terminal that others share.
class InputFeed {
 public:
  explicit InputFeed(sys::Fd to_hydra);

  // Master 0 has room for this many more bytes.
  void allow(uint64_t bytes) const;

  // Passes a signal on to master 0.
  void relay(const Signals::Arrival& arrival) const;

  // Sends no more. Hydra takes input for a master that has exited as an error.
  void stop() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace bdmpi
