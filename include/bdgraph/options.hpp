// What a program can say about a session, an input and an algorithm. Each field is an option of the command
// bdgraph too, whose manual page has the details. An empty text or a zero means the default.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bdgraph/types.hpp"

namespace bdgraph {

struct Settings {
  uint64_t memory = 0;  // The budget of a node, in bytes. By default what bdmpiexec says.
  std::string scratch = {};
  bool quiet = false;
  bool stats = false;
  std::string profile = {};
  std::string trees = {};
  // Columns are complete on the first node alone. That is enough to write them, and for nothing else.
  bool only_writes = false;
};

// Which column of an input, if any, has the weights of the edges.
enum class Weights {
  kDeclared,  // The one that its name, the format or `columns` declares.
  kCertain,   // The same, but it is an error if there is none and some other column has numbers.
  kRequired,  // The same, or else the only other column of numbers.
  kGuessed,   // The same, or else the numbers that follow the ends. A checkpoint of version 1 needs this.
  kIgnored,
};

struct InputOptions {
  std::string format = "auto";
  std::string member = {};  // Of an archive or a folder.
  std::optional<bool> directed = {};
  std::string vertex_file = {};
  bool names = false;
  // The texts that stand for a gap where an id or a weight should be. Until this is set, NA and the like are
  // errors.
  std::optional<std::vector<std::string>> missing = {};

  // For tables.
  std::optional<char> delimiter = {};  // A space stands for any run of blanks.
  std::optional<uint64_t> skip = {};
  std::vector<std::string> columns = {};
  bool no_comments = false;

  // These apply to a store as well.
  Weights weights = Weights::kDeclared;
  bool simple = false;  // Drops self-loops, and keeps the lightest of repeated edges.
  std::optional<double> min_weight = {};
  std::optional<double> max_weight = {};
};

struct CheckpointOptions {
  std::string folder = {};  // Each call of an algorithm needs its own.
  bool resume = false;
  double seconds = 60;
};

struct WeightedVertex {
  Index vertex = 0;
  double weight = 1;
};

// An algorithm uses those that it is documented to.
struct Params {
  std::string source = {};  // A vertex's id.
  std::optional<uint64_t> iterations = {};
  double damping = 0.85;
  std::optional<double> tolerance = {};
  std::string scheme = "auto";
  std::string variant = "auto";
  CheckpointOptions checkpoint = {};
  std::string target = {};  // A vertex's id.
  std::vector<WeightedVertex> personalization = {};
  std::optional<double> resolution = {};
  std::optional<uint64_t> samples = {};
  std::optional<uint64_t> seed = {};
};

struct WalkOptions {
  uint64_t length = 80;  // In vertices.
  uint64_t walks = 10;   // From each vertex.
  double p = 1;          // As in node2vec: going back is 1/p times as likely, and going further 1/q.
  double q = 1;
  uint64_t seed = 1;
};

struct OutputOptions {
  bool force = false;  // Replaces a file that exists.
  std::optional<uint64_t> top = {};
  std::string format = {};  // A suffix without its dot, which then counts in place of the name's.
};

}  // namespace bdgraph
