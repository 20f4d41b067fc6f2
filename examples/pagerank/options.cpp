#include "options.hpp"

#include <filesystem>

namespace {

bool same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  return std::filesystem::equivalent(first, second, missing);
}

}  // namespace

Options parse_options(Arguments& arguments) {
  Options options;
  bool tunes_generator = false;
  while (arguments.next()) {
    const std::string& word = arguments.word();
    tunes_generator = tunes_generator || word == "--degree" || word == "--seed";
    if (word == "--undirected") {
      options.undirected = true;
    } else if (word == "--vertices") {
      options.vertex_file = arguments.text();
    } else if (word == "--scale") {
      options.scale = arguments.number(1, 30);
    } else if (word == "--degree") {
      options.degree = arguments.number(1, 4096);
    } else if (word == "--seed") {
      options.seed = arguments.number(0, UINT64_MAX);
    } else if (word == "--iterations") {
      options.iterations = arguments.number(0, 1'000'000);
    } else if (word == "-o") {
      options.output_file = arguments.text();
    } else {
      require(word[0] != '-', "unknown option " + word);
      require(options.edge_file.empty(), "more than one edge file: " + options.edge_file + " and " + word);
      options.edge_file = word;
    }
  }

  const bool generated = options.scale > 0;
  require(generated == options.edge_file.empty(), "give either an edge file or --scale");
  require(generated || !tunes_generator, "--degree and --seed need --scale");
  require(!generated || (!options.undirected && options.vertex_file.empty()),
          "--undirected and --vertices need an edge file");
  require(!same_file(options.output_file, options.edge_file) &&
              !same_file(options.output_file, options.vertex_file),
          "-o " + options.output_file + " would overwrite the input");
  return options;
}
