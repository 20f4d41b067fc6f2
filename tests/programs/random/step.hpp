// One step of a random program: an exchange, a collective or a constructor on one communicator.
#pragma once

#include <mpi.h>

#include <string>

#include "tests/programs/random/buffer.hpp"

// All ranks keep lists of the same length. After a split, an entry is a different communicator on ranks of
// different colours, told apart by `key`, and null on those that had none.
struct Communicator {
  MPI_Comm handle;
  uint64_t key;
  int side = 0;  // 0 or 1 in the two groups of an intercommunicator.
};

struct Step {
  MPI_Comm comm;
  Draw shared;  // Every member, of both groups, must make the same draws from this, in the same order.
  Draw own;
  int side;
  bool inter = false;
  int rank = 0;
  int size = 0;
  int peers = 0;  // The size of the remote group, if there is one.
  Digest digest{};
  std::string label{};

  int peer_side() const { return inter ? 1 - side : side; }
  int size_of(int which) const { return which == side ? size : peers; }
};

// Makes the blocking call wherever a step draws a nonblocking or persistent collective. No result changes.
inline bool only_blocking = false;

Communicator derive(Step& step);
void run_collective(Step& step);
void run_across(Step& step);  // The next two need an intracommunicator, and this one the other kind.
void run_shift(Step& step);
// `meanwhile` runs after the step's first sends and before its last receives.
void run_traffic(Step& step, void (*meanwhile)(Step&));
