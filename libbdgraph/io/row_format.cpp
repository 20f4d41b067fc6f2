#include "libbdgraph/io/row_format.hpp"

#include "libbdgraph/base/text.hpp"
#include "libbdgraph/io/cells.hpp"
#include "libbdgraph/io/parser.hpp"

namespace bdgraph {
namespace {

void append_quoted(std::string_view text, std::string& out) {
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

// Names such as "@ann" and "+4420" are common, and can call nothing, so they stay as they are.
bool is_formula(std::string_view text) {
  return text.starts_with('=') || (starts_with_any(text, "+-@") && text.find_first_of("(|!") != kNowhere);
}

}  // namespace

void append_id(Id id, IdKind kind, std::string& out) {
  if (kind == IdKind::kUnsigned) return append_number(id.number, out);
  if (kind == IdKind::kSigned) return append_number(static_cast<int64_t>(id.number), out);
  const bool is_plain = id.name.find_first_of(" \t\"") == kNowhere && id.name[0] != '#' && id.name[0] != '%';
  is_plain ? static_cast<void>(out += id.name) : append_quoted(id.name, out);
}

RowFormat::RowFormat(const std::string& suffix, std::vector<Field> fields, const Cell& id)
    : fields_(std::move(fields)), id_(id) {
  style_ = is_among(suffix, ".parquet .arrow") ? Style::kCells
           : is_among(suffix, ".csv .tsv")     ? Style::kTable
                                               : Style::kPlain;
  delimiter_ = suffix == ".csv" ? ',' : suffix == ".tsv" ? '\t' : ' ';
}

void RowFormat::append_header(std::string& out) {
  std::vector<Cell> names;
  std::vector<Cell> blanks;
  for (const Field& field : fields_) {
    names.emplace_back(field.name);
    blanks.push_back(std::holds_alternative<Label>(field.blank) ? id_ : field.blank);
  }
  if (style_ == Style::kCells) cells::put(cells::Kind::kUnsigned, uint64_t{names.size()}, out);
  if (style_ != Style::kPlain) append_row(names, out);
  if (style_ == Style::kCells) append_row(blanks, out);
}

void RowFormat::append_row(std::span<const Cell> cells, std::string& out) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool is_left_out = style_ == Style::kPlain && cells[i] == Cell() && fields_[i].null_text.empty();
    if (i != 0 && style_ != Style::kCells && !is_left_out) out += delimiter_;
    append(cells[i], fields_[i], out);
  }
  if (style_ != Style::kCells) out += '\n';
}

void RowFormat::append_field(std::string_view text, std::string& out) {
  if (is_formula(text)) {
    ++formulas_;
    return append_quoted(std::string(1, '\'').append(text), out);
  }
  const bool is_plain = !text.empty() && text.find_first_of(",;\t\"\r\n") == kNowhere &&
                        !starts_with_any(text, "#%") && !looks_missing(text);
  is_plain ? static_cast<void>(out += text) : append_quoted(text, out);
}

void RowFormat::append(const Cell& cell, const Field& field, std::string& out) {
  const auto add_number = [&](cells::Kind kind, auto number) {
    style_ == Style::kCells ? cells::put(kind, number, out) : append_number(number, out);
  };
  if (const auto* count = std::get_if<uint64_t>(&cell)) return add_number(cells::Kind::kUnsigned, *count);
  if (const auto* real = std::get_if<double>(&cell)) return add_number(cells::Kind::kReal, *real);
  if (const auto* whole = std::get_if<int64_t>(&cell)) return add_number(cells::Kind::kSigned, *whole);
  const auto* text = std::get_if<std::string_view>(&cell);
  if (style_ == Style::kCells) {
    text != nullptr ? cells::put_text(*text, out) : cells::put(cells::Kind::kNull, uint64_t{0}, out);
  } else if (text == nullptr) {
    if (style_ == Style::kPlain) out += field.null_text;
  } else if (style_ == Style::kTable) {
    append_field(*text, out);
  } else {
    std::holds_alternative<Label>(field.blank) ? append_id({0, *text}, IdKind::kName, out)
                                               : static_cast<void>(out += *text);
  }
}

}  // namespace bdgraph
