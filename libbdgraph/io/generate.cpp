// Synthetic graphs on the ids 0 to 2^scale - 1. The same recipe gives the same graph everywhere.
#include <array>

#include "libbdgraph/base/random.hpp"
#include "libbdgraph/io/edges.hpp"

namespace bdgraph {
namespace {

// Graph500's Kronecker graph: at each level an edge falls in a quadrant, with chances of 57, 19, 19 and 5 in
// a hundred. A table makes two such choices at once. The ids are then scrambled, so they say nothing of
// degree.
class Kronecker {
 public:
  Kronecker(int scale, uint64_t key) : scale_(scale), key_(key) {
    const auto quadrant = [](int percent) {
      return percent < 57 ? 0 : percent < 76 ? 1 : percent < 95 ? 2 : 3;
    };
    for (int draw = 0; draw < kDraws; ++draw) {
      const int first = quadrant(draw / 100);
      const int second = quadrant(draw % 100);
      bits_[draw] =
          static_cast<uint8_t>((first >> 1) << 3 | (second >> 1) << 2 | (first & 1) << 1 | (second & 1));
    }
  }

  std::pair<uint64_t, uint64_t> draw(Random& random) const {
    uint64_t from = 0;
    uint64_t to = 0;
    for (int level = 0; level < scale_; level += 8) {
      uint64_t fraction = random();
      for (int digit = 0; digit < 4; ++digit) {
        const __uint128_t product = static_cast<__uint128_t>(fraction) * kDraws;
        const uint8_t bits = bits_[static_cast<size_t>(product >> 64)];
        fraction = static_cast<uint64_t>(product);
        from = from << 2 | bits >> 2;
        to = to << 2 | (bits & 3);
      }
    }
    return {scramble(from), scramble(to)};
  }

 private:
  static constexpr int kDraws = 100 * 100;

  // Permutes the numbers of `scale_` bits, and ignores higher bits.
  uint64_t scramble(uint64_t id) const {
    const uint64_t mask = (uint64_t{1} << scale_) - 1;
    for (const uint64_t odd : {0xbf58476d1ce4e5b9, 0x94d049bb133111eb}) {
      id = ((id + key_) * odd) & mask;
      id ^= id >> (scale_ + 1) / 2;
    }
    return id;
  }

  int scale_;
  uint64_t key_;
  std::array<uint8_t, kDraws> bits_{};  // Two of the source, then two of the target.
};

}  // namespace

Traits generate_graph(const Recipe& recipe, EdgeSink& sink, Progress& progress) {
  const uint64_t vertices = uint64_t{1} << recipe.scale;
  const uint64_t width = uint64_t{1} << (recipe.scale + 1) / 2;
  Random random(recipe.seed);
  Random weights(~recipe.seed);
  const Kronecker kronecker(recipe.scale, random());
  const auto add = [&](uint64_t from, uint64_t to) {
    sink.edge({from}, {to}, recipe.weighted ? static_cast<double>(1 + weights() % 255) : 1);
  };

  const bool is_grid = recipe.kind == "grid";
  const bool is_kronecker = recipe.kind == "kron";
  progress.begin("generating", vertices);
  for (uint64_t id = 0; id < vertices; ++id) {
    sink.vertex({id});
    if (is_grid && (id + 1) % width != 0) add(id, id + 1);
    if (is_grid && id + width < vertices) add(id, id + width);
    for (uint64_t i = 0; !is_grid && i < recipe.degree; ++i) {
      const auto [from, to] =
          is_kronecker ? kronecker.draw(random) : std::pair{random() % vertices, random() % vertices};
      add(from, to);
    }
    if (id % kPage == 0) progress.advance(kPage);
  }
  const std::string degree = is_grid ? "" : ", degree " + std::to_string(recipe.degree);
  return {recipe.kind + " (scale " + std::to_string(recipe.scale) + degree + ", seed " +
              std::to_string(recipe.seed) + ")",
          recipe.is_directed()};
}

}  // namespace bdgraph
