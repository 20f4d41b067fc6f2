// Call paths across ranks. A path is a chain of regions, or one call site, and is known by a hash of it.
//
// A region that a thread opens right after receiving a message continues the sender's path, and serves that
// message: the first send to its sender from within the region is the reply. A path never has a name twice,
// so that ranks which pass messages round a ring do not make it grow for ever.
#pragma once

#include <pthread.h>

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/trace/records.hpp"
#include "libbdmpi/trace/outlet.hpp"
#include "libbdmpi/trace/sites.hpp"

namespace bdmpi::trace {

struct Ancestry {
  uint64_t path = 0;
  std::array<uint16_t, 8> names{};  // A short hash of each, then zeros.
};

// What follows the data of a traced message.
struct Stamp {
  Ancestry ancestry;    // In a reply, the request's.
  uint64_t sent = 0;    // In a reply, when the request was.
  uint64_t served = 0;  // In a reply, when the request was received; else 0.
  int64_t sender = 0;
  uint64_t calls = 0;  // How many the sender had written.
};

// The rank's state at an event.
struct Sample {
  uint64_t now;
  uint64_t pending;
  uint64_t run_queue;
  uint64_t memory;
};

class Paths {
 public:
  Paths(Outlet& outlet, Sites& sites, int rank) : outlet_(outlet), sites_(sites), rank_(rank) {}

  void begin_region(std::string_view name);
  void end_region();  // Does nothing if the thread has none open.

  Stamp stamp(int target, uint64_t now);
  void sent(const Stamp& stamp, int target, const Sample& sample);
  void received(const Stamp& stamp, const Sample& sample);
  void forget_received();

  void write_tallies();

 private:
  struct Region {
    Ancestry ancestry;
    std::optional<Stamp> request;  // Not yet replied to.
  };
  struct Thread {
    std::vector<Region> regions;
    std::optional<Stamp> received;
  };

  std::optional<Ancestry> extend(const Ancestry& parent, PathName name);
  Ancestry ancestry_of_site();
  void tally(const Stamp& stamp, Point point, int64_t peer, uint64_t since, const Sample& sample);

  Outlet& outlet_;
  Sites& sites_;
  int rank_;
  std::unordered_map<pthread_t, Thread> threads_;
  std::unordered_set<uint64_t> named_;
  std::unordered_map<uint64_t, Ancestry> by_site_;
  std::map<std::tuple<uint64_t, Point, int64_t>, Tally> tallies_;
};

}  // namespace bdmpi::trace
