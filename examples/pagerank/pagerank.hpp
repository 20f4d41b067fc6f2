// The program, but for where it keeps its edges: main.cpp and the files in forms/ each choose a place.
#pragma once

#include "graph.hpp"
#include "kernel.hpp"

class Form {
 public:
  virtual ~Form() = default;

  // Collective. Called once, before the first iteration.
  virtual void prepare(Graph& /*graph*/) {}
  // Gives the sweep all of this rank's edges, in order.
  virtual void feed(const Graph& graph, Sweep& sweep) = 0;
};

int pagerank_main(int argc, char** argv, Form& form);
