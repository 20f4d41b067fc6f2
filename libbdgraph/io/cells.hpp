// How tables pass through a pipe to and from bdgraph-tables, the program that knows Parquet and Arrow. It is
// apart from the library because Arrow is large, optional, and may need a newer C++ runtime than its host
// has.
//
// A table begins with its number of columns and their names, as cells. A cell is a byte for its kind, and
// then 8 bytes: its number, or the length of the text that follows. A table that is read goes on with its
// rows, cell by cell. One that is written has a cell of each column's kind, and then strips: a cell with the
// number of rows, and three texts for each column, which are the arrays of a Strip.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

namespace bdgraph::cells {

enum class Kind : char { kNull, kSigned, kUnsigned, kReal, kText, kFailure };

template <class Number>
void put(Kind kind, Number number, std::string& out) {
  std::array<char, 1 + sizeof(uint64_t)> bytes{static_cast<char>(kind)};
  static_assert(sizeof number == sizeof(uint64_t));
  std::memcpy(&bytes[1], &number, sizeof number);
  out.append(bytes.data(), bytes.size());
}

inline void put_text(std::string_view text, std::string& out, Kind kind = Kind::kText) {
  put(kind, uint64_t{text.size()}, out);
  out += text;
}

struct Entry {
  // False at the end of the stream.
  bool read(std::FILE* in) {
    std::array<char, 1 + sizeof bits> bytes{};
    if (fread_unlocked(bytes.data(), bytes.size(), 1, in) != 1) return false;
    kind = static_cast<Kind>(bytes[0]);
    std::memcpy(&bits, &bytes[1], sizeof bits);
    if (kind < Kind::kText) return true;
    text.resize(bits);
    return fread_unlocked(text.data(), 1, bits, in) == bits;
  }

  double real() const { return std::bit_cast<double>(bits); }

  Kind kind = Kind::kNull;
  uint64_t bits = 0;
  std::string text;
};

}  // namespace bdgraph::cells
