// How the rows of a result are written.
#pragma once

#include "bdgraph/column.hpp"
#include "libbdgraph/io/edges.hpp"

namespace bdgraph {

struct Field {
  std::string name;
  Cell blank;                  // Shows the type. A Label is a vertex's id.
  std::string null_text = {};  // Stands for no value where a format has no nulls. If empty, nothing does.
};

class RowFormat {
 public:
  // `id` shows the type of ids.
  RowFormat(const std::string& suffix, std::vector<Field> fields, const Cell& id);

  void append_header(std::string& out);
  // No cell is a Label.
  void append_row(std::span<const Cell> cells, std::string& out);

  // How many texts it has put an apostrophe before, since a spreadsheet would run them.
  uint64_t formulas() const { return formulas_; }

 private:
  enum class Style { kPlain, kTable, kCells };

  void append(const Cell& cell, const Field& field, std::string& out);
  void append_field(std::string_view text, std::string& out);

  Style style_ = Style::kPlain;
  char delimiter_ = ' ';
  std::vector<Field> fields_;
  Cell id_;
  uint64_t formulas_ = 0;
};

inline Cell cell_of(Id id, IdKind kind) {
  return kind == IdKind::kName     ? Cell(id.name)
         : kind == IdKind::kSigned ? Cell(static_cast<int64_t>(id.number))
                                   : Cell(id.number);
}

// As the input has it, or in CSV's quotes if a reader of "id value" lines could mistake it.
void append_id(Id id, IdKind kind, std::string& out);

}  // namespace bdgraph
