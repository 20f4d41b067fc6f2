// Turns a call site into a function, a file and a line.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "common/trace/records.hpp"

struct Dwfl;

namespace bdprof {

class Symbols {
 public:
  // "main (ring.c:12)", or as much of that as the module tells. One that is gone or has been rebuilt gives
  // "ring+0x11d4".
  std::string describe(const bdmpi::trace::PathName& site);

 private:
  std::map<std::string, std::shared_ptr<Dwfl>> modules_;
};

}  // namespace bdprof
