// What the program prints and writes. Every call is collective, and rank 0 does the output.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "graph.hpp"

void print_size(const Graph& graph, double start_time);

// The top vertices, and a checksum of the bits of all values. Fails unless they sum to one.
void print_result(const Graph& graph, const std::vector<double>& values);

// Created before the iterations, so that a bad path does not cost a whole run.
class ValueFile {
 public:
  explicit ValueFile(std::string path);
  void write(const Graph& graph, const std::vector<double>& values);

 private:
  void append(const std::string& text);
  void check() const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  int error_ = 0;
};
