// Vertex programs: graph algorithms that say what one vertex does in one superstep. See docs/graphs.md.
//
//   struct Program {
//     using Value = ...;      // A vertex's state. It is printed if it is a number, or else by
//     static std::string format(const Value&);
//     using Message = ...;
//     static Message combine(Message, Message);        // Optional: any two for one vertex may become one.
//     using Aggregate = ...;                           // Optional: Aggregate{} must change nothing in
//     static Aggregate merge(Aggregate, Aggregate);
//     static void compute(bdgraph::Vertex<Program>&, std::span<const Message>);
//   };
//   int main(int argc, char** argv) { return bdgraph::run<Program>(argc, argv); }
//
// The three types are copied as bytes. Messages come in no set order, so combine and merge should not care.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <type_traits>

#include "bdgraph/engine.hpp"

namespace bdgraph {

namespace detail {

template <class Program>
struct AggregateOf {
  using Type = char;
};

template <class Program>
requires requires { typename Program::Aggregate; }
struct AggregateOf<Program> {
  using Type = typename Program::Aggregate;
};

template <class T, auto kFunction>
void fold(void* into, const void* other) {
  T with;
  std::memcpy(&with, other, sizeof with);
  *static_cast<T*>(into) = kFunction(*static_cast<T*>(into), with);
}

}  // namespace detail

// The vertex whose turn it is. In superstep 0 every vertex computes, with Value{} and no messages. After that
// it computes if it has messages or has not voted to halt. The job ends when no vertex would.
template <class Program>
class Vertex {
 public:
  using Value = typename Program::Value;
  using Message = typename Program::Message;
  using Aggregate = typename detail::AggregateOf<Program>::Type;

  Vertex(Engine& engine, void* value) : engine_(engine), value_(*static_cast<Value*>(value)) {}

  Value& value() { return value_; }
  uint64_t superstep() const { return engine_.superstep(); }
  uint64_t vertex_count() const { return engine_.vertex_count(); }

  // What messages are addressed to: a number below vertex_count() that is not the id.
  Index index() const { return engine_.index(); }
  // The input's id; cast it if ids can be negative. Where ids are names, it is the name's place in their
  // order.
  uint64_t id() const { return engine_.id(); }
  std::string name() const { return engine_.name(); }
  // Whether --source names this vertex. Without that option, asking ends the job.
  bool is_source() const { return engine_.is_source(); }

  // In an undirected graph both are the same. They last until compute() returns.
  std::span<const Index> out_neighbours() const { return engine_.out_neighbours(); }
  std::span<const Index> in_neighbours() const { return engine_.in_neighbours(); }
  // Of the edge to out_neighbours()[edge]. It is 1 if the graph has no weights.
  double weight(size_t edge) const { return engine_.weight(edge); }

  // They arrive in the next superstep.
  void send(std::span<const Index> to, const Message& message) { engine_.send(to, &message); }
  void send(Index to, const Message& message) { send({&to, 1}, message); }
  void vote_to_halt() { engine_.vote_to_halt(); }

  void aggregate(const Aggregate& part) {
    detail::fold<Aggregate, Program::merge>(engine_.aggregating(), &part);
  }
  // All that was aggregated in the last superstep, merged.
  const Aggregate& aggregated() const { return *static_cast<const Aggregate*>(engine_.aggregated()); }

 private:
  Engine& engine_;
  Value& value_;
};

// The whole of main(), from the command line to the output file. Start the program with bdmpiexec or mpiexec.
template <class Program>
int run(int argc, char** argv) {
  using Value = typename Vertex<Program>::Value;
  using Message = typename Vertex<Program>::Message;
  using Aggregate = typename Vertex<Program>::Aggregate;
  static_assert(std::is_trivially_copyable_v<Value> && std::is_trivially_copyable_v<Message> &&
                std::is_trivially_copyable_v<Aggregate>);
  static_assert(std::max({alignof(Value), alignof(Message), alignof(Aggregate)}) <=
                alignof(std::max_align_t));

  const Value first_value{};
  const Aggregate empty_aggregate{};
  UntypedProgram program;
  program.first_value = std::as_bytes(std::span(&first_value, 1));
  program.empty_aggregate = std::as_bytes(std::span(&empty_aggregate, 1));
  program.message_bytes = sizeof(Message);
  program.compute = [](Engine& engine, void* value, const void* messages, size_t count) {
    Vertex<Program> vertex(engine, value);
    Program::compute(vertex, std::span(static_cast<const Message*>(messages), count));
  };
  program.format = [](const void* value, std::string& out) {
    if constexpr (requires { Program::format; }) {
      out += Program::format(*static_cast<const Value*>(value));
    } else {
      char digits[64];
      out.append(digits,
                 std::to_chars(digits, digits + sizeof digits, *static_cast<const Value*>(value)).ptr);
    }
  };
  if constexpr (requires { Program::combine; }) program.combine = detail::fold<Message, Program::combine>;
  if constexpr (requires { Program::merge; }) program.merge = detail::fold<Aggregate, Program::merge>;
  return run_untyped(program, argc, argv);
}

}  // namespace bdgraph
