// Owns every process beneath this one, however it has detached itself.
#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace bdmpi {

std::vector<pid_t> children_of(pid_t parent);

// Makes this process a subreaper, so that orphans become its children. Children that it had before, such as
// the tee of a shell's `> >(tee log)`, are not the job's and are left alone.
class Descendants {
 public:
  using OnEnd = std::function<void(pid_t pid, int wait_status)>;

  Descendants();

  // Reaps the children that have ended. `before_reaping` can still read a child's name in /proc.
  void reap(
      const OnEnd& on_end, const std::function<void(pid_t pid)>& before_reaping = [](pid_t) {});

  bool any() const { return !children().empty(); }

  // Kills and reaps them all, a generation at a time. Only unreaped children are ever signalled, so a pid
  // cannot have passed to a stranger.
  void end_all(const OnEnd& on_end = [](pid_t, int) {}) const;

 private:
  std::vector<pid_t> children() const;

  std::vector<pid_t> inherited_;
};

}  // namespace bdmpi
