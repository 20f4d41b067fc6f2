// Names the sites of a trace as their user would: by the user's own code, past bindings, libraries and
// wrappers.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/bdprof/symbols.hpp"
#include "tools/bdprof/trace.hpp"

namespace bdprof {

// Sites that read alike, on any ranks, are one place.
class Places {
 public:
  explicit Places(const Trace& trace);

  // Site 0, and any that the trace does not name, is place 0.
  uint32_t of(int rank, uint64_t site) const {
    const std::vector<uint32_t>& places = of_ranks_[rank].places;
    return site - 1 < places.size() ? places[site - 1] : 0;
  }
  size_t size() const { return texts_.size(); }

  // "MPI_Wait in solve (cg.c:40) > exchange (halo.c:12)". That of place 0 is empty.
  const std::string& text(uint32_t place) const { return texts_[place]; }

  // Null if the rank has no such module.
  const ModuleFile* module(int rank, uint64_t number) const;

 private:
  struct OfRank {
    std::vector<const ModuleFile*> modules;
    std::vector<uint32_t> places;
  };

  std::set<ModuleFile> modules_;
  std::vector<OfRank> of_ranks_;
  std::vector<std::string> texts_{""};
};

}  // namespace bdprof
