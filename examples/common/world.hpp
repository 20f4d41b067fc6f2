// Small conveniences over MPI_COMM_WORLD, and the frame of a program.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <string>

#include "arguments.hpp"

inline const char* program_name = "";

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
  if (first == my_rank()) std::fprintf(stderr, "%s: %s\n", program_name, problem.c_str());
  throw Failure();
}

// Calls run(Arguments&) between MPI_Init and MPI_Finalize, and gives the exit status.
template <class Run>
int run_program(const char* name, const char* usage, int argc, char** argv, Run run) {
  MPI_Init(&argc, &argv);
  program_name = name;
  int status = 0;
  try {
    Arguments arguments(argc, argv);
    if (!arguments.asks_for_help()) {
      run(arguments);
    } else if (my_rank() == 0) {
      std::fputs(usage, stdout);
    }
  } catch (const std::invalid_argument& error) {
    if (my_rank() == 0) std::fprintf(stderr, "%s: %s; see --help\n", name, error.what());
    status = 2;
  } catch (const Failure&) {
    status = 1;
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s: rank %d is out of memory\n", name, my_rank());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
  return status;
}
