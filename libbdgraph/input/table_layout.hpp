// How a table of edges is laid out, as told from its first lines.
#pragma once

#include "libbdgraph/input/parser.hpp"

namespace bdgraph {

struct TableLayout {
  char delimiter = ' ';
  uint64_t first_line = 1;  // The first that is past the titles and the header.
  size_t columns = 0;       // Of the first edge; 0 if there is none.
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> weight;
  bool has_attributes = false;  // Lines end with a Python dictionary, as NetworkX writes them.
};

// Also tells the parser what the ids and the decimal mark are, and notes each guess.
TableLayout find_layout(Parser& parser);

// Takes the dictionary off the end of a line, and returns it.
std::string_view cut_attributes(std::string_view& line);

}  // namespace bdgraph
