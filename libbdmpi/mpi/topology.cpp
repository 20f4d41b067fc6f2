#include "libbdmpi/mpi/topology.hpp"

#include <algorithm>
#include <utility>

namespace bdmpi::mpi {
namespace {

// Whether base ^ exponent is above `limit`, which is positive.
bool power_exceeds(int64_t base, size_t exponent, int64_t limit) {
  int64_t power = 1;
  for (size_t i = 0; base > 1 && i < exponent && power <= limit; ++i) power *= base;
  return power > limit;
}

// Tries the descending lists of divisors that could still be as narrow as the best.
class FactorSearch {
 public:
  FactorSearch(int product, size_t count) : current_(count, 1), best_(count, 1) {
    for (int low = 1; low <= product / low; ++low) {
      if (product % low != 0) continue;
      divisors_.push_back(low);
      if (low != product / low) divisors_.push_back(product / low);
    }
    std::sort(divisors_.begin(), divisors_.end());
    best_.front() = product;
    extend(0, product);
  }

  std::vector<int> best() && { return std::move(best_); }

 private:
  static int width(const std::vector<int>& factors) { return factors.front() - factors.back(); }

  bool beats_best() const {
    if (width(current_) != width(best_)) return width(current_) < width(best_);
    return std::lexicographical_compare(best_.rbegin(), best_.rend(), current_.rbegin(), current_.rend());
  }

  // The factors from `at` on are all 1, and are to multiply to `rest`.
  void extend(size_t at, int rest) {
    if (rest == 1) {
      if (beats_best()) best_ = current_;
      return;
    }
    const size_t left = current_.size() - at;
    if (at != 0 && power_exceeds(current_.front() - width(best_), left, rest)) return;
    for (const int factor : divisors_) {
      if (factor > (at == 0 ? rest : std::min(rest, current_[at - 1]))) break;
      if (rest % factor != 0 || !power_exceeds(factor, left, rest - 1)) continue;
      current_[at] = factor;
      extend(at + 1, rest / factor);
    }
    current_[at] = 1;
  }

  std::vector<int> divisors_;
  std::vector<int> current_;
  std::vector<int> best_;
};

}  // namespace

int Grid::stride(size_t axis) const {
  int result = 1;
  for (size_t later = axis + 1; later < axes.size(); ++later) result *= axes[later].size;
  return result;
}

int Grid::shifted(int rank, size_t axis, int64_t steps) const {
  const int size = axes[axis].size;
  const int from = coordinate(rank, axis);
  const int64_t to = from + steps;
  if (!axes[axis].periodic && (to < 0 || to >= size)) return MPI_PROC_NULL;
  return rank + (static_cast<int>((to % size + size) % size) - from) * stride(axis);
}

std::span<const int> Graph::neighbors(int rank) const {
  const auto at = static_cast<size_t>(rank);
  return {edges.begin() + (at == 0 ? 0 : ends[at - 1]), edges.begin() + ends[at]};
}

Topology Topology::of(Grid grid, int rank) {
  std::vector<int> neighbors;
  for (size_t axis = 0; axis < grid.axes.size(); ++axis) {
    neighbors.push_back(grid.shifted(rank, axis, -1));
    neighbors.push_back(grid.shifted(rank, axis, 1));
  }
  return {.kind = MPI_CART, .sources = neighbors, .destinations = neighbors, .grid = std::move(grid)};
}

Topology Topology::of(Graph graph, int rank) {
  const std::span<const int> own = graph.neighbors(rank);
  const std::vector<int> neighbors(own.begin(), own.end());
  return {.kind = MPI_GRAPH, .sources = neighbors, .destinations = neighbors, .graph = std::move(graph)};
}

std::vector<int> balanced_factors(int product, size_t count) { return FactorSearch(product, count).best(); }

}  // namespace bdmpi::mpi
