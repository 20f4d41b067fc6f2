// Where graphs come from: files and generators, which give their edges to a sink.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bdgraph/options.hpp"
#include "libbdgraph/base/progress.hpp"
#include "libbdgraph/base/spool.hpp"
#include "support/error.hpp"

namespace bdgraph {

inline constexpr uint64_t kMaxVertices = UINT32_MAX - 1;
inline constexpr size_t kMaxNameBytes = 4096;

// A vertex as the input calls it. In one graph, all ids have a name or none has.
struct Id {
  uint64_t number = 0;  // Two's complement if negative.
  std::string_view name = {};

  bool operator==(const Id&) const = default;
};

enum class IdKind : uint32_t { kUnsigned, kSigned, kName };

// Ids that are numbers sort by their bits XOR this. Names sort by their bytes.
constexpr uint64_t order_bias(IdKind kind) { return kind == IdKind::kSigned ? uint64_t{1} << 63 : 0; }

// A sink's objection to an edge. The reader adds the file and the line.
class BadEdge : public Error {
 public:
  using Error::Error;
};

// Ids that began as numbers have turned out to be names, in a format where that is no sign of damage.
class NeedsNames : public Error {
 public:
  using Error::Error;
};

class EdgeSink {
 public:
  virtual ~EdgeSink() = default;
  // The weight is 1 where the input has none.
  virtual void edge(Id from, Id to, double weight) = 0;
  // Pairs of ids that are numbers, from consecutive lines. `line` is that of the edge before, and moves on.
  virtual void edges(std::span<const uint64_t> ends, uint64_t& line) {
    for (size_t i = 0; i < ends.size(); i += 2) {
      ++line;
      edge({ends[i]}, {ends[i + 1]}, 1);
    }
  }
  // A vertex that exists even if no edge has it.
  virtual void vertex(Id id) = 0;
  // One of a list of all vertices.
  virtual void listed_vertex(Id id) { vertex(id); }

  // A sink to the same graph, or null if the edges must come in order. Whoever takes it calls its `finish`.
  virtual std::unique_ptr<EdgeSink> for_another_thread() { return nullptr; }
  virtual void finish() {}
};

// What is known of a graph once all of it has been read.
struct Traits {
  std::string origin;  // Such as "web.txt.gz (edge list)".
  bool directed = true;
  IdKind ids = IdKind::kUnsigned;
  std::string vertex_file = {};     // If there is one, an edge may have only the vertices that it lists.
  std::string first_negative = {};  // "file:line: weight '-2'", if any weight is negative.
  std::string reading = {};         // Which columns were read, and what was left out. Each part begins "; ".
  std::string doubt = {};  // If no weights were read though some numbers might be: which, and what to do.
  std::vector<std::string> notes = {};  // What might have been meant otherwise.
};

inline constexpr const char* kFormats =
    "auto edges csv mtx metis dimacs adjacency matrix sif tntp pajek gml graphml ntriples binary binary64";

// Each path is a file, an archive, a folder, or "-" for stdin. Throws an Error that gives the file, the line
// and the cause.
Traits read_graph(const std::vector<std::string>& paths, const InputOptions& options, EdgeSink& sink,
                  const Workspace& workspace, Progress& progress);

// Takes some of the vertices of a graph that is known already.
struct ListSink {
  bool has_names;
  bool reads_weights;
  std::function<bool(std::string_view)> is_vertex;
  std::function<void(std::string_view, double)> add;
};

// Of a file such as --vertices takes. Of the result, only `reading` and `notes` say anything.
Traits read_vertex_file(const std::string& path, const ListSink& sink, const Workspace& workspace);

// The other files that it may read for that path. Some names may be empty.
std::vector<std::string> files_beside(const std::string& path);

struct Recipe {
  std::string kind;  // kron, uniform or grid.
  int scale = 0;
  uint64_t degree = 16;
  uint64_t seed = 1;
  bool undirected = false;
  bool weighted = false;

  bool is_directed() const { return !undirected && kind != "grid"; }
};

Traits generate_graph(const Recipe& recipe, EdgeSink& sink, Progress& progress);

}  // namespace bdgraph
