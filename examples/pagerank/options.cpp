#include "options.hpp"

#include <charconv>
#include <filesystem>
#include <stdexcept>

namespace {

void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

bool same_file(const std::string& first, const std::string& second) {
  std::error_code missing;
  return std::filesystem::equivalent(first, second, missing);
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  bool tunes_generator = false;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const auto text = [&] {
      require(++i < argc && argv[i][0] != '\0', word + " needs a value");
      return std::string(argv[i]);
    };
    const auto number = [&](uint64_t least, uint64_t most) {
      const std::string digits = text();
      uint64_t value = 0;
      const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
      require(error == std::errc() && *end == '\0' && least <= value && value <= most,
              word + " takes a number from " + std::to_string(least) + " to " + std::to_string(most) +
                  ", not '" + digits + "'");
      return value;
    };

    tunes_generator = tunes_generator || word == "--degree" || word == "--seed";
    if (word == "--undirected") {
      options.undirected = true;
    } else if (word == "--vertices") {
      options.vertex_file = text();
    } else if (word == "--scale") {
      options.scale = number(1, 30);
    } else if (word == "--degree") {
      options.degree = number(1, 4096);
    } else if (word == "--seed") {
      options.seed = number(0, UINT64_MAX);
    } else if (word == "--iterations") {
      options.iterations = number(0, 1'000'000);
    } else if (word == "-o") {
      options.output_file = text();
    } else if (word == "-h" || word == "--help") {
      options.help = true;
      return options;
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
