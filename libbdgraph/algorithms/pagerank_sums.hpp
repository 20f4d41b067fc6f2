// The heart of a PageRank iteration: for each vertex, the sum of its in-neighbours' values over their
// degrees. Values are in fixed point, so all variants give the same bits, in any order.
#pragma once

#include "libbdgraph/engine/schemes.hpp"

namespace bdgraph {

inline constexpr double kOne = 0x1p62;

// All values are below 2^63, and the signed conversions are single instructions.
inline double real(uint64_t fixed) { return static_cast<double>(static_cast<int64_t>(fixed)); }
inline uint64_t fixed(double real) { return static_cast<int64_t>(real); }

// Its calls are collective, but for publish().
class PageRankSums {
 public:
  PageRankSums(Graph& graph, Scheme scheme, PageRankVariant variant);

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

    void fold(const Rows& rows, const Value* values, Range window, bool is_all, Value* results) const;
    bool scatters() const { return bdgraph::scatters(variant); }
    void scatter(const Rows& rows, const Value* of_rows, Range window, Value* sums) const;

    PageRankVariant variant;
    bool is_alone;             // On its node.
    const uint32_t* divisors;  // Null unless the reader of a value divides it.
  };

  Graph& graph_;
  std::unique_ptr<Shared<uint32_t>> divisors_;
  Spread<Sum> spread_;
};

}  // namespace bdgraph
