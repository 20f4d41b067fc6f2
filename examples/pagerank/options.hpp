// The command line.
#pragma once

#include <cstdint>
#include <string>

#include "../common/arguments.hpp"

struct Options {
  std::string edge_file;
  std::string vertex_file;
  std::string output_file;
  bool undirected = false;
  int scale = 0;
  int degree = 16;
  uint64_t seed = 1;
  int iterations = 20;
};

inline constexpr const char* kUsage = R"(usage: pagerank [options] EDGE_FILE
       pagerank [options] --scale S [--degree D] [--seed N]

EDGE_FILE has a line "source target" for each edge, as SNAP's files do. Further columns and lines that
start with # or % are skipped. Self-loops and repeated edges are dropped.
  --undirected     each line is an edge in both directions
  --vertices FILE  the vertices, one id a line (default: the ids in EDGE_FILE)

A generated Kronecker graph keeps its self-loops, repeated edges and isolated vertices.
  --scale S        2^S vertices
  --degree D       about D edges a vertex, of 4 bytes each (default: 16)
  --seed N         (default: 1)

  --iterations N   (default: 20; the damping factor is 0.85)
  -o FILE          write a line "id value" for each vertex
)";

// Throws std::invalid_argument.
Options parse_options(Arguments& arguments);
