// How the rows of a result are written.
#pragma once

#include "libbdgraph/io/edges.hpp"
#include "libbdgraph/io/strip.hpp"

namespace bdgraph {

struct Field {
  std::string name;
  cells::Kind kind;
  bool is_id = false;
  std::string null_text = {};  // Stands for no value where a format has no nulls. If empty, nothing does.
};

class RowFormat {
 public:
  RowFormat(const std::string& suffix, std::vector<Field> fields);

  void append_header(std::string& out);
  // A strip for each field, all of one size.
  void append_rows(std::span<const Strip> strips, std::string& out);

  // How many texts it has put an apostrophe before, since a spreadsheet would run them.
  uint64_t formulas() const { return formulas_; }

 private:
  enum class Style { kPlain, kTable, kCells };

  void append_text(std::string_view text, bool is_id, std::string& out);
  void append_field(std::string_view text, std::string& out);

  Style style_ = Style::kPlain;
  char delimiter_ = ' ';
  std::vector<Field> fields_;
  uint64_t formulas_ = 0;
};

// As the input has it, or in CSV's quotes if a reader of "id value" lines could mistake it.
void append_id(Id id, IdKind kind, std::string& out);

}  // namespace bdgraph
