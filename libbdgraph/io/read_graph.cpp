// Goes through the files of a graph, tells the format of each, and reads them.
#include <algorithm>
#include <filesystem>

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/io/formats.hpp"
#include "libbdgraph/io/members.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

namespace fs = std::filesystem;

template <class Word>
void read_binary(Archive& file, Parser& parser) {
  std::vector<Word> words(kMiB / sizeof(Word));
  const auto is_text = [](std::byte byte) {
    return std::isprint(int(byte)) != 0 || std::isspace(int(byte)) != 0;
  };
  for (uint64_t total = 0, bytes = kMiB; bytes == kMiB;) {
    bytes = file.read(std::as_writable_bytes(std::span(words)));
    if (total == 0 && bytes > 0 && std::ranges::all_of(contents_of(words).first(bytes), is_text))
      parser.fail("it is text, not binary; leave --format out");
    total += bytes;
    if (total % (2 * sizeof(Word)) != 0)
      parser.fail("its " + grouped(total) + " bytes are no whole number of edges; it may be cut short");
    for (size_t i = 0; i < bytes / sizeof(Word); i += 2) parser.sink->edge({words[i]}, {words[i + 1]}, 1);
  }
}

// Graphalytics keeps a graph in NAME.v and NAME.e, and may describe it in NAME.properties.
std::string sibling(const std::string& path, const std::string& suffix) {
  if (!is_among(suffix_of(path), ".v .e")) return "";
  for (const char* packing : {"", ".gz", ".zst", ".xz", ".bz2"}) {
    std::string name =
        fs::path(path).replace_filename(unpacked_name(path)).replace_extension(suffix + packing);
    if (is_plain_file(name)) return name;
  }
  return "";
}

struct Properties {
  std::string file;
  std::optional<bool> directed;
  std::optional<uint64_t> vertices;
  std::optional<uint64_t> edges;
};

Properties read_properties(Lines& lines) {
  Properties properties{lines.file, {}, {}, {}};
  for (std::string_view line; lines.next(line);) {
    const size_t equals = line.find_first_of("=:");
    if (equals == kNowhere || starts_with_any(line, "#!")) continue;
    const std::string_view key = trimmed(line.substr(0, equals));
    const std::string value = lower_case(trimmed(line.substr(equals + 1)));
    if (key.ends_with(".meta.vertices")) properties.vertices = parse<uint64_t>(value);
    if (key.ends_with(".meta.edges")) properties.edges = parse<uint64_t>(value);
    if (!key.ends_with(".directed")) continue;
    if (!is_among(value, "true false")) lines.fail(in_quotes(value) + " is neither true nor false");
    properties.directed = value == "true";
  }
  return properties;
}

// Formats that would pass for a table with odd names in it.
void refuse_other_formats(const Lines& lines, const std::string& suffix) {
  const std::string first = lower_case(lines.first_content("#%/").substr(0, 200));
  const bool opens_brace = first.ends_with('{');
  const char* format =
      first.starts_with("{\"") || first.starts_with("[{") || first == "{" || first == "[" ? "JSON"
      : opens_brace && first.find("graph") != kNowhere                                    ? "DOT"
      : first.starts_with("@prefix") || first.starts_with("@base") || suffix == ".ttl"    ? "Turtle"
      : first.starts_with("dl n") || first.starts_with("nodedef>") || first == "leda.graph" ||
              first.ends_with("adjacencygraph") || is_among(suffix, ".lgl .tgf .g6 .s6")
          ? "its format"
          : nullptr;
  if (format != nullptr)
    lines.fail_at(0, "bdgraph does not read " + std::string(format) +
                         "; save it as a table of edges, or pass --format edges if it is one");
}

class GraphReader {
 public:
  GraphReader(const InputOptions& options, EdgeSink& sink, const Workspace& workspace, Progress& progress)
      : options_(options), parser_(options, sink, workspace), progress_(progress) {}

  Traits read(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    const auto add = [&](const std::string& file) {
      if (!file.empty() && std::ranges::count(files, file) == 0) files.push_back(file);
    };
    for (const std::string& path : paths) {
      const std::string edges = sibling(path, ".e");
      add(edges.empty() ? path : edges);
      if (!edges.empty()) add(sibling(path, ".properties"));
      if (!edges.empty() && options_.vertex_file.empty()) add(sibling(path, ".v"));
    }
    for (const std::string& file : files) read_path(file, Role::kByName);
    if (!options_.vertex_file.empty()) {
      parser_.traits.vertex_file = options_.vertex_file;
      read_path(options_.vertex_file, Role::kVertices);
    }
    check_promise(properties_.edges, parser_.rows, "edges");
    if (options_.vertex_file.empty() && !parser_.traits.vertex_file.empty())
      check_promise(properties_.vertices, listed_, "vertices");
    if (parser_.gaps != 0) parser_.say("dropped " + counted(parser_.gaps, "edge") + " with a missing value");

    Traits& traits = parser_.traits;
    traits.origin = paths[0] == "-" ? "stdin" : paths[0];
    if (paths.size() > 1) traits.origin += " and " + counted(paths.size() - 1, "other");
    traits.origin += " (" + (format_.empty() ? "empty" : format_) +
                     (graph_files_ > 1 ? ", " + counted(graph_files_, "file") : "") + ")";
    traits.directed = options_.directed.value_or(properties_.directed.value_or(traits.directed));
    return traits;
  }

  Traits read_vertices(const std::string& path, const ListSink& sink) {
    parser_.set_names(sink.has_names);
    parser_.list = &sink;
    read_path(path, Role::kVertices);
    return parser_.traits;
  }

 private:
  enum class Role { kByName, kVertices };

  bool is_binary() const { return options_.format.starts_with("binary"); }

  void check_promise(std::optional<uint64_t> promised, uint64_t found, const std::string& what) const {
    if (!promised || found == *promised) return;
    throw Error(properties_.file + " promises " + grouped(*promised) + " " + what + ", but the graph has " +
                grouped(found) + (found < *promised ? "; it may be cut short" : ""));
  }

  void read_path(const std::string& path, Role role) {
    const std::string pattern = role == Role::kByName ? options_.member : "";
    const std::optional status = path == "-" ? std::nullopt : examine(path);
    if (!status || !S_ISDIR(status->st_mode)) return read_file(path, role, pattern);
    MemberChoice choice(path, pattern);
    std::vector<std::string> files = files_in(path);
    std::erase_if(files, [&](const std::string& file) { return !choice.takes(file); });
    choice.finish();
    for (const std::string& file : files) read_file(fs::path(path) / file, role, "");
  }

  void read_file(const std::string& path, Role role, const std::string& pattern) {
    Archive archive(path, progress_, is_binary() && role == Role::kByName);
    std::optional<MemberChoice> choice;
    while (archive.next()) {
      if (archive.member().empty()) {
        read_document(archive, role, !archive.is_packed() && path != "-" && is_plain_file(path) ? path : "");
        continue;
      }
      if (!choice) choice.emplace(path == "-" ? "stdin" : path, pattern);
      if (!choice->takes(archive.member())) continue;
      if (Archive member(&archive); member.next()) read_document(member, role, "");
    }
    if (choice) choice->finish();
  }

  // `path` is empty unless the same bytes can be read there again.
  void read_document(Archive& document, Role role, const std::string& path) {
    const std::string suffix = suffix_of(document.name());
    const bool lists_vertices = role == Role::kVertices || (suffix == ".v" && options_.format == "auto");
    if (lists_vertices) parser_.traits.vertex_file = document.name();
    Place place{document.name()};
    parser_.place = &place;
    std::optional<Lines> lines;
    try {
      if (!lists_vertices && suffix == ".properties") {
        properties_ = read_properties(lines.emplace(document));
      } else if (is_binary() && !lists_vertices) {
        parser_.set_names(false);
        options_.format == "binary" ? read_binary<uint32_t>(document, parser_)
                                    : read_binary<uint64_t>(document, parser_);
        note_format("binary");
      } else if (is_columnar(document.peek())) {
        read_table_file(document, lists_vertices, path, place);
      } else {
        parser_.begin(lines.emplace(document));
        lists_vertices ? static_cast<void>(listed_ += read_vertex_list(parser_))
                       : note_format(read_text(suffix));
      }
    } catch (const BadEdge& error) {
      parser_.fail(error.what());
    }
    parser_.place = parser_.lines = nullptr;
  }

  // Parquet is read from its end, so what cannot be opened again is copied first.
  void read_table_file(Archive& document, bool lists_vertices, const std::string& path, Place& place) {
    const bool is_parquet = document.peek()[0] == std::byte{'P'};
    File copy;
    if (path.empty()) {
      copy = File::nameless(parser_.workspace.folder);
      Appender out(copy, kMiB);
      for (Bytes bytes; !(bytes = document.peek()).empty(); document.drop(bytes.size())) out.append(bytes);
      out.finish();
    }
    const std::string readable = copy ? copy.process_path() : path;
    if (lists_vertices) return static_cast<void>(listed_ += read_columnar_vertices(parser_, readable, place));
    read_columnar(parser_, readable, place);
    note_format(is_parquet ? "Parquet" : "Arrow");
  }

  void note_format(const std::string& format) {
    ++graph_files_;
    if (format_.find(format) == kNowhere) format_ += (format_.empty() ? "" : " and ") + format;
  }

  std::string read_text(const std::string& suffix) {
    const Lines& lines = *parser_.lines;
    const auto is = [&](const char* format, std::string_view suffixes, auto looks_so) {
      return options_.format == "auto" ? is_among(suffix, suffixes) || looks_so(lines)
                                       : options_.format == format;
    };
    const auto never = [](const Lines&) { return false; };
    if (is("mtx", ".mtx", is_matrix_market)) return read_matrix_market(parser_);
    if (is("graphml", ".graphml", is_xml)) return read_graphml(parser_);
    if (is("gml", ".gml", is_gml)) return read_gml(parser_);
    if (is("pajek", ".paj", is_pajek)) return read_pajek(parser_);
    if (is("ntriples", ".nt .nq", is_ntriples)) return read_ntriples(parser_);
    if (is("tntp", ".tntp", is_tntp)) return read_tntp(parser_);
    if (is("dimacs", ".dimacs", is_dimacs)) return read_dimacs(parser_);
    if (is("sif", ".sif", never)) return read_sif(parser_);
    if (is("adjacency", ".adjlist", never)) return read_adjacency(parser_);
    if (is_among(options_.format, "auto edges csv") && is_konect(lines)) return read_konect(parser_);
    // A later part of a table may begin with any two numbers.
    if (is("metis", ".metis", [&](const Lines&) { return !table_ && is_metis(lines, suffix == ".graph"); }))
      return read_metis(parser_);
    if (is("matrix", "", [&](const Lines&) { return !table_ && is_matrix(parser_); }))
      return read_matrix(parser_);
    if (options_.format == "auto") refuse_other_formats(lines, suffix);
    const bool has_weights = is_among(suffix, ".e .wel .ncol");
    return read_table(parser_, {has_weights ? TableCustoms::Third::kWeight : TableCustoms::Third::kUnknown},
                      table_);
  }

  const InputOptions& options_;
  Parser parser_;
  Progress& progress_;
  std::optional<TableLayout> table_;
  Properties properties_;
  std::string format_;
  uint64_t graph_files_ = 0;
  uint64_t listed_ = 0;
};

}  // namespace

Traits read_vertex_file(const std::string& path, const ListSink& sink, const Workspace& workspace) {
  struct : EdgeSink {
    void edge(Id /*from*/, Id /*to*/, double /*weight*/) override {}
    void vertex(Id /*id*/) override {}
  } unused;
  Progress progress;
  const InputOptions options{.weights = sink.reads_weights ? Weights::kDeclared : Weights::kIgnored};
  return GraphReader(options, unused, workspace, progress).read_vertices(path, sink);
}

std::vector<std::string> files_beside(const std::string& path) {
  return {sibling(path, ".e"), sibling(path, ".v"), sibling(path, ".properties")};
}

Traits read_graph(const std::vector<std::string>& paths, const InputOptions& options, EdgeSink& sink,
                  const Workspace& workspace, Progress& progress) {
  if (paths.empty()) throw UsageError("there is no input");
  if (options.format.starts_with("binary") && options.names)
    throw UsageError("the ids of a binary file are numbers, so --names does not apply");
  return GraphReader(options, sink, workspace, progress).read(paths);
}

}  // namespace bdgraph
