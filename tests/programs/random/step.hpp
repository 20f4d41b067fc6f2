// One step of a random program: an exchange or a collective on one communicator.
#pragma once

#include <mpi.h>

#include <string>

#include "tests/programs/random/buffer.hpp"

struct Step {
  MPI_Comm comm;
  int rank;
  int size;
  Draw shared;  // Every member must make the same draws from this, in the same order.
  Draw own;
  Digest digest{};
  std::string label{};
};

void run_collective(Step& step);
void run_shift(Step& step);
// `meanwhile` runs after the step's first sends and before its last receives.
void run_traffic(Step& step, void (*meanwhile)(Step&));
