#include "id_file.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "../common/world.hpp"

namespace {

struct Share {
  std::vector<uint64_t> ids;
  uint64_t lines = 0;
  std::string problem;  // With the last line read.

  // An adjacency list would pass for an edge list with extra columns, but for its uneven rows of integers.
  uint64_t fewest_fields = INT32_MAX;
  uint64_t most_integers = 0;
  uint64_t line_of_most = 0;
};

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}
bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Removes the next field from `line` and returns it; empty at the end.
std::string_view take_field(std::string_view& line) {
  const auto begin = std::find_if_not(line.begin(), line.end(), is_blank);
  const auto end = std::find_if(begin, line.end(), is_blank);
  const std::string_view field = line.substr(begin - line.begin(), end - begin);
  line.remove_prefix(end - line.begin());
  return field;
}

bool parse_id(std::string_view field, uint64_t& id) {
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), id);
  return error == std::errc() && end == field.data() + field.size();
}

std::string printable(std::string_view field) {
  std::string text(field.substr(0, 40));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

// Returns what is wrong with the line, if anything.
std::string parse_line(std::string_view line, int columns, Share& share) {
  if (starts_with(line, "\xEF\xBB\xBF")) line.remove_prefix(3);
  if (starts_with(line, "\x1F\x8B")) return "this is a gzip file; unpack it first";
  if (starts_with(line, "\xFF\xFE") || starts_with(line, "\xFE\xFF"))
    return "this is UTF-16; save it as UTF-8";
  if (starts_with(line, "%%MatrixMarket")) return "this is a Matrix Market file, not a list of ids";
  while (!line.empty() && (line.back() == '\r' || is_blank(line.back()))) line.remove_suffix(1);
  if (line.find('\r') != std::string_view::npos)
    return "a line ends in a bare CR; save the file with LF or CRLF";

  int fields = 0;
  bool all_integers = true;
  for (auto field = take_field(line); !field.empty() && field[0] != '#' && field[0] != '%';
       field = take_field(line)) {
    uint64_t id = 0;
    all_integers = all_integers && parse_id(field, id);
    if (fields++ >= columns) continue;
    if (!all_integers) {
      return '\'' + printable(field) +
             "' is not a vertex id; ids are whole numbers from 0 to 2^64 - 1 between " +
             "spaces or tabs, and comments start with #";
    }
    share.ids.push_back(id);
  }
  if (fields == 0) return "";
  if (fields < columns) return "an edge needs two vertex ids, and this line has one";

  share.fewest_fields = std::min<uint64_t>(share.fewest_fields, fields);
  if (all_integers && static_cast<uint64_t>(fields) > share.most_integers) {
    share.most_integers = fields;
    share.line_of_most = share.lines;
  }
  return "";
}

// Returns why the file cannot be read, if it cannot.
std::string read_share(const std::string& path, int columns, Share& share) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) return "every rank reads a part, so it must be a regular file";
  if (error) return error.message();
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::strerror(errno);

  const uint64_t bytes_each = size / rank_count() + 1;
  uint64_t position = std::min(size, bytes_each * my_rank());
  const uint64_t end = std::min(size, position + bytes_each);
  std::string line;
  if (position > 0) {  // The line that holds the byte before the range is an earlier rank's.
    std::getline(file.seekg(position - 1), line);
    position += line.size();
  }
  while (position < end && share.problem.empty()) {
    if (!std::getline(file, line)) return file.bad() ? std::strerror(errno) : "it shrank while being read";
    position += line.size() + 1;
    ++share.lines;
    share.problem = parse_line(line, columns, share);
  }
  return "";
}

}  // namespace

std::vector<uint64_t> read_ids(const std::string& path, int columns) {
  Share share;
  const std::string unreadable = read_share(path, columns, share);
  fail_if_any(unreadable.empty() ? "" : "cannot read " + path + ": " + unreadable);

  uint64_t lines_through_mine = 0;
  MPI_Scan(&share.lines, &lines_through_mine, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  const auto at = [&](uint64_t line) {
    return path + ":" + std::to_string(lines_through_mine - share.lines + line) + ": ";
  };
  fail_if_any(share.problem.empty() ? "" : at(share.lines) + share.problem);

  const uint64_t fewest = all_reduce(share.fewest_fields, MPI_MIN);
  const bool uneven = share.most_integers > std::max<uint64_t>(fewest, columns + 1);
  fail_if_any(!uneven ? ""
                      : at(share.line_of_most) + "this line has " + std::to_string(share.most_integers) +
                            " numbers and another has " + std::to_string(fewest) +
                            "; an adjacency list must be rewritten with one edge a line");
  return std::move(share.ids);
}
