#include "libbdgraph/io/members.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "libbdgraph/io/lines.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

namespace fs = std::filesystem;

// What Spark, macOS, KONECT, SuiteSparse and Graphalytics put beside a graph, and what people do.
bool is_beside_the_graph(const std::string& member) {
  for (const fs::path& part : fs::path(member)) {
    if (part != "." && (part.native().starts_with('.') || part.native().starts_with('_'))) return true;
  }
  const std::string name = lower_case(unpacked_name(member));
  const auto matches = [&](std::string_view pattern) {
    return fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
  };
  return std::ranges::any_of(
      words_of(
          "readme* license* licence* copying* citation* meta.* ent.* *.md *.pdf *.html *.bib *.crc *.png "
          "*_coord.mtx *_nodename.txt *-bfs *-cdlp *-lcc *-pr *-sssp *-wcc"),
      matches);
}

// The name without the words that have digits. Graphalytics' three files are one family.
std::string family_of(const std::string& member) {
  fs::path name = unpacked_name(member);
  if (is_among(suffix_of(member), ".e .v .properties")) return name.replace_extension();
  std::string family;
  for (std::string_view rest = name.native(); !rest.empty();) {
    const std::string_view word = rest.substr(0, std::max<size_t>(rest.find_first_of("-_. "), 1));
    rest.remove_prefix(word.size());
    const bool is_hexadecimal = word.size() >= 4 && word.find_first_not_of("0123456789abcdef") == kNowhere;
    if (!is_hexadecimal) family += word.substr(0, word.find_first_of("0123456789"));
  }
  // split(1) counts with letters.
  return family.size() == 3 && family[0] == 'x' ? "x" : family;
}

}  // namespace

std::vector<std::string> files_in(const std::string& folder) {
  if (fs::exists(fs::path(folder) / "_delta_log"))
    throw Error(
        folder +
        " is a Delta table, whose files may hold rows that it has deleted; export it to Parquet first");
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

bool MemberChoice::takes(const std::string& member) {
  const auto matches = [&](const std::string& name) {
    return fnmatch(pattern_.c_str(), name.c_str(), 0) == 0;
  };
  if (pattern_.empty() ? is_beside_the_graph(member)
                       : !matches(member) && !matches(fs::path(member).filename()))
    return false;
  if (!first_) first_ = member;
  if (!taken_.insert(fs::path(member).replace_filename(unpacked_name(member))).second)
    throw Error(container_ + " has " + in_quotes(unpacked_name(member)) +
                " twice, perhaps once packed; pass --member with a pattern for the ones to read");
  if (!pattern_.empty() || family_of(member) == family_of(*first_)) return true;
  throw Error(container_ + " has both " + in_quotes(*first_) + " and " + in_quotes(member) +
              "; pass --member with the name of the one to read, or a pattern such as '*.csv'");
}

void MemberChoice::finish() const {
  if (!first_)
    throw Error(container_ + " has no file " +
                (pattern_.empty() ? "with a graph" : "like " + in_quotes(pattern_)));
}

}  // namespace bdgraph
