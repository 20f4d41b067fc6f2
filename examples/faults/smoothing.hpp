// Smooths the values on a ring of vertices, of which each rank holds an arc.
#pragma once

#include <bdmpi.h>

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "../common/world.hpp"

// Enough that a fault costs more than the least that bdprof reports, even on a fast processor.
inline constexpr size_t kVerticesPerRank = 200'000;

class Arc {
 public:
  Arc(size_t first, size_t end) : values_(end - first + 2) {
    for (size_t vertex = first; vertex < end; ++vertex)
      values_[vertex - first + 1] = static_cast<double>(vertex % 7);
    BDMPI_Trace_vertices(end - first);
  }

  void exchange_ends() {
    const int next = (my_rank() + 1) % rank_count();
    const int previous = (my_rank() + rank_count() - 1) % rank_count();
    BDMPI_Region_begin("exchange ends");
    pass(values_[values_.size() - 2], next, values_.front(), previous);
    pass(values_[1], previous, values_.back(), next);
    BDMPI_Region_end();
  }

  // Each value becomes the geometric mean of its neighbourhood's, shifted by one.
  void smooth() {
    double before = values_.front();
    for (size_t at = 1; at + 1 < values_.size(); ++at) {
      const double own = values_[at];
      values_[at] = std::cbrt((1 + std::exchange(before, own)) * (1 + own) * (1 + values_[at + 1])) - 1;
    }
  }

  double sum() const { return std::accumulate(values_.begin() + 1, values_.end() - 1, 0.0); }

 private:
  static void pass(double out, int to, double& in, int from) {
    MPI_Sendrecv(&out, 1, MPI_DOUBLE, to, 0, &in, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  std::vector<double> values_;  // With a copy of the neighbouring arc's vertex at each end.
};

// `smooth` is called with the arc once a superstep.
void run_smoothing(size_t first, size_t end, auto smooth) {
  constexpr int kSweeps = 16;
  Arc arc(first, end);
  double sum = 0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    arc.exchange_ends();
    smooth(arc);
    sum = arc.sum();
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    BDMPI_Superstep(("sweep " + std::to_string(sweep)).c_str());
  }
  if (my_rank() == 0) std::printf("sum %.6e\n", sum);
}
