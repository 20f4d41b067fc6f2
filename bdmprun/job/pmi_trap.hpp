// Catches a slave whose MPI is not libbdmpi, such as a static MPICH or Open MPI, as it starts that MPI.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "launch/io/event_loop.hpp"

namespace bdmpi {

// An MPI becomes a world of one only when the environment names no process manager. This names one, both
// for PMI (MPICH and its relatives) and for PMIx (Open MPI): a port on loopback, which reads the first
// request and never answers. Anyone on the host can connect, so only a request that holds a slave's random
// number counts.
class PmiTrap {
 public:
  using Caught = std::function<void(int local, bool uses_pmix)>;

  PmiTrap(EventLoop& loop, int slaves, Caught caught);

  void offer(int local, int rank, std::vector<std::string>& environment) const;

 private:
  struct Caller {
    sys::Fd socket;
    EventLoop::Watch watch;
    std::string request;
  };

  void accept_caller();
  void hear(Caller& caller);

  EventLoop& loop_;
  int slaves_;
  Caught caught_;
  int first_number_;
  sys::Fd listener_;
  int port_ = 0;  // Zero if the host has no loopback.
  EventLoop::Watch watch_;
  std::deque<Caller> callers_;
};

}  // namespace bdmpi
