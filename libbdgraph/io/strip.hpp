// Some consecutive values of one column of a table, as Arrow would hold them.
#pragma once

#include <span>
#include <vector>

#include "libbdgraph/io/cells.hpp"

namespace bdgraph {

struct Strip {
  size_t size() const { return is_valid.size(); }
  void clear() {
    is_valid.clear();
    numbers.clear();
    text.clear();
  }

  void add_null() { add(kind == cells::Kind::kText ? text.size() : 0, false); }
  void add_bits(uint64_t bits) { add(bits, true); }
  // The caller sets their bits.
  std::span<uint64_t> add_numbers(size_t count) {
    is_valid.resize(size() + count, 1);
    numbers.resize(size());
    return std::span(numbers).last(count);
  }
  void add_text(std::string_view more) { add((text += more).size(), true); }
  std::string_view text_at(size_t row) const {
    const size_t begin = row == 0 ? 0 : numbers[row - 1];
    return {text.data() + begin, numbers[row] - begin};
  }

  cells::Kind kind = cells::Kind::kSigned;
  std::vector<uint8_t> is_valid = {};
  std::vector<uint64_t> numbers = {};  // The bits of each, or where its text ends.
  std::string text = {};

 private:
  void add(uint64_t number, bool has_value) {
    numbers.push_back(number);
    is_valid.push_back(has_value ? 1 : 0);
  }
};

}  // namespace bdgraph
