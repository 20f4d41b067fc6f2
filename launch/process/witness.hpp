// Tells a signal that was sent to the master alone from one that its slaves got too.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "common/sys.hpp"

namespace bdmpi {

// Nothing in a signal says who else was sent it. So the master keeps one more child, which nobody has a
// reason to single out: what reaches it went to the process group, as from a terminal, or to all, as from
// Slurm.
class Witness {
 public:
  // It shows the ranks' command as its arguments, for pkill -f. Throws std::exception.
  explicit Witness(std::vector<std::string> command);
  ~Witness();
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;

  // Readable when `take` has something to say.
  int fd() const { return reports_.get(); }

  // The signals that it has been sent since the last call. Throws std::runtime_error if it has been killed.
  std::vector<int> take();

  // Whether it has been sent the signal. If not, any earlier one is ready for `take`.
  bool holds(int signal) const;

  // It may have a signal that it has yet to report.
  bool is_busy() const;

 private:
  sys::Fd reports_;
  pid_t pid_ = 0;
};

}  // namespace bdmpi
