// A rank's end of the ring that takes its trace records to the master.
#pragma once

#include <string>

#include "common/segment.hpp"
#include "common/trace/coding.hpp"

namespace bdmpi::trace {

class Outlet {
 public:
  Outlet(Segment& segment, int local) : segment_(segment), local_(local) {}

  // Waits for the master while the ring is full.
  void write(const auto& record) {
    bytes_.clear();
    Encoder(bytes_).record(record);
    pass_on();
  }

 private:
  void pass_on();

  Segment& segment_;
  int local_;
  std::string bytes_;
};

}  // namespace bdmpi::trace
