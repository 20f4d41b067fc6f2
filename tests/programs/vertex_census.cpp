// A vertex program with all that the examples leave out: no combiner, an aggregator, in-edges, a value that
// is not a number, and vertices that stay awake. Each vertex ends with, in this order: how many in-neighbours
// it has, the sum of its out-neighbours' ids, the graph's edges and largest out-degree, and the supersteps in
// which it computed.
#include <bdgraph/vertex_program.hpp>

struct Census {
  struct Aggregate {
    uint64_t edges = 0;
    uint64_t largest_degree = 0;
  };
  struct Value {
    uint64_t in_degree;
    uint64_t id_sum;
    Aggregate graph;
    uint64_t supersteps;
  };
  struct Message {
    uint64_t id;
    bool from_target;
  };

  static Aggregate merge(Aggregate a, Aggregate b) {
    return {a.edges + b.edges, std::max(a.largest_degree, b.largest_degree)};
  }

  static std::string format(const Value& value) {
    std::string text;
    for (const uint64_t number :
         {value.in_degree, value.id_sum, value.graph.edges, value.graph.largest_degree, value.supersteps}) {
      text += (text.empty() ? "" : ",") + std::to_string(number);
    }
    return text;
  }

  static void compute(bdgraph::Vertex<Census>& vertex, std::span<const Message> messages) {
    Value& value = vertex.value();
    ++value.supersteps;
    for (const Message& message : messages)
      message.from_target ? value.id_sum += message.id : ++value.in_degree;
    if (vertex.superstep() == 0) {
      vertex.send(vertex.out_neighbours(), {vertex.id(), false});
      vertex.send(vertex.in_neighbours(), {vertex.id(), true});
      vertex.aggregate({vertex.out_neighbours().size(), vertex.out_neighbours().size()});
    }
    if (vertex.superstep() == 1) value.graph = vertex.aggregated();
    if (vertex.superstep() > vertex.id() % 3) vertex.vote_to_halt();
  }
};

int main(int argc, char** argv) { return bdgraph::run<Census>(argc, argv); }
