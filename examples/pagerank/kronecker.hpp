// A Kronecker graph with Graph500's probabilities, from which any vertex's in-edges can be drawn on their
// own.
//
// An edge picks one bit of its source and one of its target at each of `scale` levels. So a vertex's
// in-degree is a Poisson variable whose mean follows from the number of ones in its id, and given the target,
// the bits of a source are independent of each other.
//
// Ids with few ones have by far the most edges. Vertices are therefore numbered by their count of ones, which
// packs the values that PageRank reads most often into a small part of its vector.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "../common/split_mix.hpp"

class Kronecker {
 public:
  // The chance of each pair of bits: [source][target].
  static constexpr double kChance[2][2] = {{0.57, 0.19}, {0.19, 0.05}};

  Kronecker(int scale, int degree, uint64_t seed)
      : scale_(scale), degree_(degree), seed_(SplitMix::mix(seed)), low_bits_(scale / 2) {
    for (int ones = 0; ones <= scale; ++ones) in_degrees_.emplace_back(mean_in_degree(ones));
    for (uint32_t byte = 0; byte < 256; ++byte) alias_tables_.push_back(make_alias_table(byte));
    number_vertices();
  }

  // Cuts the vertices into blocks that each take about the same memory; gives parts + 1 bounds.
  std::vector<int> block_starts(int parts) const {
    constexpr double kVertexCost = 6;  // In edges.
    const double share = std::ldexp(degree_ + kVertexCost, scale_) / parts;
    std::vector<int> starts;
    double cost_before = 0;
    for (int ones = 0; ones <= scale_; ++ones) {
      const double each = mean_in_degree(ones) + kVertexCost;
      const double cost_after = cost_before + each * (class_starts_[ones + 1] - class_starts_[ones]);
      for (int part = starts.size(); part < parts && part * share < cost_after; ++part) {
        starts.push_back(class_starts_[ones] + static_cast<int>((part * share - cost_before) / each));
      }
      cost_before = cost_after;
    }
    starts.push_back(1 << scale_);  // NOLINT(*BitwiseShift): a scale is never negative.
    return starts;
  }

  // The ids of the vertices numbered from `begin` up to `end`.
  std::vector<uint64_t> ids(uint32_t begin, uint32_t end) const {
    std::vector<uint64_t> result;
    result.reserve(end - begin);
    for_each_run([&](uint32_t start, uint32_t high, int low_ones) {
      const std::vector<uint32_t>& lows = lows_by_ones_[low_ones];
      const uint32_t stop = std::min<uint32_t>(end, start + lows.size());
      for (uint32_t v = std::max(begin, start); v < stop; ++v)
        result.push_back(high << low_bits_ | lows[v - start]);
    });
    return result;
  }

  uint32_t in_degree(uint32_t id) {
    SplitMix random = stream(id, 0);
    std::poisson_distribution<uint32_t>& poisson = in_degrees_[count_ones(id)];
    poisson.reset();
    return poisson(random);
  }

  // Writes the numbers of the sources of `count` edges into the vertex with this id.
  void draw_sources(uint32_t id, uint32_t count, uint32_t* sources) const {
    SplitMix random = stream(id, 1);
    const AliasTable* tables[4];
    for (int byte = 0; byte < 4; ++byte) tables[byte] = &alias_tables_[id >> (8 * byte) & 255];
    const uint32_t id_mask = (1U << scale_) - 1;
    for (uint32_t edge = 0; edge < count; ++edge) {
      const uint64_t first = random();
      const uint64_t second = random();
      sources[edge] = id_mask & (pick(*tables[0], first) | pick(*tables[1], first >> 32) << 8 |
                                 pick(*tables[2], second) << 16 | pick(*tables[3], second >> 32) << 24);
    }
    // A loop of its own, so that many of its table look-ups are under way at once.
    const int low_bits = low_bits_;
    for (uint32_t edge = 0; edge < count; ++edge) {
      const Low low = lows_[sources[edge] & ((1U << low_bits) - 1)];
      sources[edge] = run_starts_[(sources[edge] >> low_bits) * (low_bits + 1) + low.ones] + low.place;
    }
  }

 private:
  // Walker's alias method for eight levels at once. Entry i holds, in its top 24 bits, the chance that a draw
  // which lands on it gives i, and in its low 8 bits what the draw gives otherwise.
  using AliasTable = std::array<uint32_t, 256>;

  // The low half of an id: its count of ones, and its place among the halves with that count.
  struct Low {
    uint16_t ones;
    uint16_t place;
  };

  static int count_ones(uint32_t bits) { return std::bitset<32>(bits).count(); }
  static double target_chance(uint32_t bit) { return kChance[0][bit] + kChance[1][bit]; }

  static uint32_t pick(const AliasTable& table, uint32_t random) {
    const uint32_t entry = table[random & 255];
    return (random < entry ? random : entry) & 255;
  }

  static AliasTable make_alias_table(uint32_t target) {
    AliasTable table{};
    std::array<double, 256> weights{};  // Their mean is 1.
    std::vector<uint32_t> light, heavy;
    for (uint32_t source = 0; source < 256; ++source) {
      weights[source] = 256;
      for (int level = 0; level < 8; ++level) {
        const uint32_t bit = target >> level & 1;
        weights[source] *= kChance[source >> level & 1][bit] / target_chance(bit);
      }
      table[source] = source;
      (weights[source] < 1 ? light : heavy).push_back(source);
    }
    while (!light.empty() && !heavy.empty()) {
      const uint32_t filled = light.back();
      const uint32_t donor = heavy.back();
      light.pop_back();
      heavy.pop_back();
      table[filled] = static_cast<uint32_t>(weights[filled] * (1 << 24)) << 8 | donor;
      weights[donor] = (weights[donor] + weights[filled]) - 1;
      (weights[donor] < 1 ? light : heavy).push_back(donor);
    }
    return table;
  }

  double mean_in_degree(int ones) const {
    return std::ldexp(degree_, scale_) * std::pow(target_chance(0), scale_ - ones) *
           std::pow(target_chance(1), ones);
  }

  SplitMix stream(uint64_t id, int purpose) const {
    return SplitMix(SplitMix::mix(seed_ + 2 * id + purpose));
  }

  // A run is the ids that share their high half and their count of ones. Calls visit(number of the run's
  // first vertex, high half, ones in the low half) for each, in the order of the numbering.
  template <class Visit>
  void for_each_run(Visit visit) const {
    uint32_t start = 0;
    for (int ones = 0; ones <= scale_; ++ones) {
      for (uint32_t high = 0; high < 1U << (scale_ - low_bits_); ++high) {
        const int low_ones = ones - count_ones(high);
        if (low_ones < 0 || low_ones > low_bits_) continue;
        visit(start, high, low_ones);
        start += lows_by_ones_[low_ones].size();
      }
    }
  }

  void number_vertices() {
    lows_by_ones_.resize(low_bits_ + 1);
    for (uint32_t low = 0; low < 1U << low_bits_; ++low) {
      const auto ones = static_cast<uint16_t>(count_ones(low));
      lows_.push_back({ones, static_cast<uint16_t>(lows_by_ones_[ones].size())});
      lows_by_ones_[ones].push_back(low);
    }
    run_starts_.resize((low_bits_ + 1) << (scale_ - low_bits_));
    class_starts_.resize(scale_ + 2);
    for_each_run([&](uint32_t start, uint32_t high, int low_ones) {
      run_starts_[high * (low_bits_ + 1) + low_ones] = start;
      class_starts_[count_ones(high) + low_ones + 1] = start + lows_by_ones_[low_ones].size();
    });
  }

  int scale_;
  int degree_;
  uint64_t seed_;
  int low_bits_;
  std::vector<std::poisson_distribution<uint32_t>> in_degrees_;  // By count of ones.
  std::vector<AliasTable> alias_tables_;                         // By eight bits of the target.
  std::vector<Low> lows_;
  std::vector<std::vector<uint32_t>> lows_by_ones_;
  std::vector<uint32_t> run_starts_;  // By high half, then by ones in the low half.
  std::vector<int> class_starts_;     // The number of the first vertex with each count of ones.
};
