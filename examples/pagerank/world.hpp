// Small conveniences over MPI_COMM_WORLD.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <string>

inline int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline uint64_t all_reduce(uint64_t value, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, op, MPI_COMM_WORLD);
  return value;
}

// Thrown on every rank at once, after the cause has been printed.
struct Failure {};

// Collective. If any rank has a problem, the first such rank prints it and all throw Failure.
inline void fail_if_any(const std::string& problem) {
  int first = problem.empty() ? rank_count() : my_rank();
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first == rank_count()) return;
  if (first == my_rank()) std::fprintf(stderr, "pagerank: %s\n", problem.c_str());
  throw Failure();
}
