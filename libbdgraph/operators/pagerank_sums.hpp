// The heart of a PageRank iteration: for each vertex, the sum of its in-neighbours' values over their
// degrees, or times each edge's share of their weights. Values are in fixed point, so all variants give the
// same bits, in any order.
#pragma once

#include "libbdgraph/operators/schemes.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

inline constexpr double kOne = 0x1p62;

// All values are below 2^63, and the signed conversions are single instructions.
inline double real(uint64_t fixed) { return static_cast<double>(static_cast<int64_t>(fixed)); }
inline uint64_t fixed(double real) { return static_cast<int64_t>(real); }

// Its calls are collective, but for publish().
class PageRankSums {
 public:
  PageRankSums(LocalGraph& graph, Scheme scheme, PageRankVariant variant, bool is_weighted = false);
  // By the scheme and the variant that the planner picks. It plans the run's memory too.
  static PageRankSums planned(Run& run, const Workload& workload);

  // Gives out the own vertices' values. Returns the total value of those that have no out-edges, and by how
  // much the values differ from those that were given out before.
  std::array<uint64_t, 2> publish(const std::vector<uint64_t>& values, bool is_first) const;
  // Replaces each own value by its sum. Returns the seconds spent exchanging.
  double collect(std::vector<uint64_t>& values);

 private:
  struct Sum {
    using Value = uint64_t;
    static constexpr Value kIdentity = 0;
    static Value combine(Value a, Value b) { return a + b; }

    void fold(const Rows& rows, const Value* values, Range band, bool is_all, Value* results) const;
    bool uses_weights() const { return is_weighted; }
    bool scatters() const { return bdgraph::scatters(variant); }
    void scatter(const Rows& rows, const Value* of_rows, Range band, Value* sums) const;

    PageRankVariant variant;
    bool is_weighted;  // A vertex then gives out the bits of a double: its value for each unit of weight.
    bool is_alone;     // On its node.
    const uint32_t* divisors;  // Null unless the reader of a value divides it.
  };

  std::array<uint64_t, 2> publish_by_weight(const std::vector<uint64_t>& values, bool is_first) const;

  LocalGraph& graph_;
  std::optional<std::vector<double>> out_weights_;  // The sum at each own vertex.
  std::unique_ptr<Shared<uint32_t>> divisors_;
  Spread<Sum> spread_;
};

}  // namespace bdgraph
