#include "libbdgraph/io/row_format.hpp"

#include "libbdgraph/io/parser.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using cells::Kind;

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

RowFormat::RowFormat(const std::string& suffix, std::vector<Field> fields) : fields_(std::move(fields)) {
  style_ = is_among(suffix, ".parquet .arrow") ? Style::kCells
           : is_among(suffix, ".csv .tsv")     ? Style::kTable
                                               : Style::kPlain;
  delimiter_ = suffix == ".csv" ? ',' : suffix == ".tsv" ? '\t' : ' ';
}

void RowFormat::append_header(std::string& out) {
  if (style_ == Style::kCells) {
    cells::put(Kind::kUnsigned, uint64_t{fields_.size()}, out);
    for (const Field& field : fields_) cells::put_text(field.name, out);
    for (const Field& field : fields_) cells::put(field.kind, uint64_t{0}, out);
  } else if (style_ == Style::kTable) {
    for (const Field& field : fields_) append_field(field.name, out), out += delimiter_;
    out.back() = '\n';
  }
}

void RowFormat::append_rows(std::span<const Strip> strips, std::string& out) {
  const size_t rows = strips[0].size();
  if (style_ == Style::kCells && rows != 0) {
    cells::put(Kind::kUnsigned, uint64_t{rows}, out);
    for (const Strip& strip : strips) {
      for (const Bytes bytes :
           {contents_of(strip.is_valid), contents_of(strip.numbers), contents_of(strip.text)})
        cells::put_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, out);
    }
    return;
  }
  // Numbers gather here, since each append to a string costs more than one of them does.
  constexpr size_t kLongestNumber = 32;
  std::array<char, kPage> digits;
  char* end = digits.data();
  const auto flush = [&] { out.append(digits.data(), std::exchange(end, digits.data()) - digits.data()); };
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < strips.size(); ++column) {
      const Strip& strip = strips[column];
      const uint64_t bits = strip.numbers[row];
      if (end + kLongestNumber + 2 > digits.end()) flush();
      if (column != 0) *end++ = delimiter_;
      if (strip.is_valid[row] == 0) {
        if (style_ != Style::kPlain) continue;
        fields_[column].null_text.empty() ? static_cast<void>(--end)
                                          : (flush(), static_cast<void>(out += fields_[column].null_text));
      } else if (strip.kind == Kind::kText) {
        flush();
        append_text(strip.text_at(row), fields_[column].is_id, out);
      } else {
        end =
            (strip.kind == Kind::kReal ? std::to_chars(end, end + kLongestNumber, std::bit_cast<double>(bits))
             : strip.kind == Kind::kSigned
                 ? std::to_chars(end, end + kLongestNumber, static_cast<int64_t>(bits))
                 : std::to_chars(end, end + kLongestNumber, bits))
                .ptr;
      }
    }
    *end++ = '\n';
  }
  flush();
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

void RowFormat::append_text(std::string_view text, bool is_id, std::string& out) {
  if (style_ == Style::kTable) return append_field(text, out);
  is_id ? append_id({0, text}, IdKind::kName, out) : static_cast<void>(out += text);
}

}  // namespace bdgraph
