// Tells a file's format, finds the files that go with it, and reads them.
#include <algorithm>
#include <filesystem>

#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/paths.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/input/parser.hpp"

namespace bdgraph {
namespace {

namespace fs = std::filesystem;

template <class Word>
Traits read_binary(const std::string& path, EdgeSink& sink, Progress& progress) {
  std::vector<Word> words(kMiB / sizeof(Word));
  try {
    const auto source = open_bytes(path, false, progress);
    const auto is_text = [](std::byte byte) {
      return std::isprint(int(byte)) != 0 || std::isspace(int(byte)) != 0;
    };
    for (uint64_t total = 0, bytes = kMiB; bytes == kMiB;) {
      bytes = source->read(std::as_writable_bytes(std::span(words)));
      if (total == 0 && bytes > 0 && std::ranges::all_of(contents_of(words).first(bytes), is_text)) {
        throw BadBytes("it is text, not binary; leave --format out");
      }
      total += bytes;
      if (total % (2 * sizeof(Word)) != 0) {
        throw BadBytes("its " + grouped(total) + " bytes are no whole number of edges; it may be cut short");
      }
      for (size_t i = 0; i < bytes / sizeof(Word); i += 2) sink.edge({words[i]}, {words[i + 1]}, 1);
    }
  } catch (const BadBytes& error) {
    throw Error(path + ": " + error.what());
  }
  return {path + " (binary)"};
}

// The name less ".gz" or ".zst".
fs::path unpacked(const fs::path& path) {
  return is_among(path.extension().native(), ".gz .zst") ? fs::path(path).replace_extension() : path;
}

// Graphalytics keeps a graph in NAME.v and NAME.e, and may describe it in NAME.properties.
std::string sibling(const std::string& path, const std::string& extension) {
  if (!is_among(unpacked(path).extension().native(), ".v .e")) return "";
  for (const char* packing : {"", ".gz", ".zst"}) {
    std::string name = unpacked(path).replace_extension(extension + packing);
    if (is_plain_file(name)) return name;
  }
  return "";
}

std::optional<bool> directed_by_properties(const std::string& path) {
  Progress unseen;
  const Lines lines(path, unseen);
  for (const std::string_view line : lines.sample()) {
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos || starts_with_any(line, "#")) continue;
    if (trimmed(line.substr(0, equals)).ends_with(".directed"))
      return trimmed(line.substr(equals + 1)) != "false";
  }
  return std::nullopt;
}

std::string read_text(const std::string& path, Parser& parser) {
  const std::string& format = parser.options.format;
  const Lines& lines = *parser.lines;
  const bool detect = format == "auto";
  if (format == "adjacency") return read_adjacency(parser);
  if (format == "mtx" || (detect && is_matrix_market(lines))) return read_matrix_market(parser);
  if (format == "dimacs" || (detect && is_dimacs(lines))) return read_dimacs(parser);
  if (format == "metis" || (detect && (unpacked(path).extension() == ".metis" || is_metis(lines)))) {
    return read_metis(parser);
  }
  return read_table(parser);
}

}  // namespace

std::vector<std::string> files_beside(const std::string& path) {
  return {sibling(path, ".e"), sibling(path, ".v"), sibling(path, ".properties")};
}

Traits read_graph(const std::string& given, const InputOptions& given_options, EdgeSink& sink,
                  Progress& progress) {
  InputOptions options = given_options;
  std::string path = given;
  if (const std::string edges = sibling(given, ".e"); !edges.empty() && unpacked(given).extension() == ".v")
    path = edges;
  if (options.vertex_file.empty()) options.vertex_file = sibling(path, ".v");
  if (const std::string properties = sibling(path, ".properties"); !options.directed && !properties.empty()) {
    options.directed = directed_by_properties(properties);
  }

  std::optional<Lines> lines;
  const bool is_binary = options.format.starts_with("binary");
  if (is_binary && options.names)
    throw UsageError("the ids of a binary file are numbers, so --names does not apply");
  Parser parser(is_binary ? nullptr : &lines.emplace(path, progress), options, sink);
  if (is_binary) {
    parser.set_names(false);
    parser.traits = options.format == "binary" ? read_binary<uint32_t>(path, sink, progress)
                                               : read_binary<uint64_t>(path, sink, progress);
  } else {
    try {
      const std::string format = read_text(path, parser);
      parser.traits.origin = (path == "-" ? "stdin" : path) + " (" + format + ")";
    } catch (const BadEdge& error) {
      parser.fail(error.what());
    }
  }
  if (!options.vertex_file.empty()) {
    parser.lines = &lines.emplace(options.vertex_file, progress);
    read_vertex_list(parser);
    parser.traits.vertex_file = options.vertex_file;
  }
  parser.traits.directed = options.directed.value_or(parser.traits.directed);
  return parser.traits;
}

}  // namespace bdgraph
