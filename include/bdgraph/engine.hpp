// What vertex_program.hpp needs of libbdgraph, free of the program's types. Programs use that header instead.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace bdgraph {

using Index = uint32_t;

// As Vertex, for the vertex that is computing.
class Engine {
 public:
  virtual uint64_t superstep() const = 0;
  virtual uint64_t vertex_count() const = 0;
  virtual Index index() const = 0;
  virtual uint64_t id() = 0;
  virtual std::string name() = 0;
  virtual bool is_source() const = 0;
  virtual std::span<const Index> out_neighbours() = 0;
  virtual std::span<const Index> in_neighbours() = 0;
  virtual double weight(size_t edge) = 0;
  virtual void send(std::span<const Index> to, const void* message) = 0;
  virtual void vote_to_halt() = 0;
  virtual void* aggregating() = 0;
  virtual const void* aggregated() const = 0;

 protected:
  ~Engine() = default;
};

struct UntypedProgram {
  // `other` need not be aligned.
  using Fold = void (*)(void* into, const void* other);

  std::span<const std::byte> first_value;
  std::span<const std::byte> empty_aggregate;
  size_t message_bytes = 0;
  void (*compute)(Engine&, void* value, const void* messages, size_t count) = nullptr;
  void (*format)(const void* value, std::string& out) = nullptr;
  Fold combine = nullptr;
  Fold merge = nullptr;
};

[[gnu::visibility("default")]] int run_untyped(const UntypedProgram& program, int argc, char** argv);

}  // namespace bdgraph
