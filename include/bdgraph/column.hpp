// A value for each vertex of a graph. Each node has one copy, which its ranks share and BDMPI pages.
#pragma once

#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include "bdgraph/graph.hpp"

namespace bdgraph {
class SharedBytes;
}  // namespace bdgraph

#pragma GCC visibility push(default)
namespace bdgraph {

// A value as it is written.
using Cell = std::variant<std::monostate, int64_t, uint64_t, double, Label, std::string_view>;

// A handle: copies have the same values. Letting go of the last copy is a call that all ranks must make.
class AnyColumn {
 public:
  using Reader = Cell (*)(const std::byte* value);

  AnyColumn(const Graph& graph, size_t value_bytes, Reader reader);

  const Graph& graph() const { return graph_; }

  // Local. The vertices with the highest values, or the shortest distances. Ties go by id.
  std::vector<Index> top(uint64_t count) const;

  // Writes a row for each vertex, in the format that the name's suffix says. The file appears only when
  // whole.
  void write(const std::string& path, const OutputOptions& options = {}) const;

  // Local. A vertex that was not reached has no value.
  Cell cell(Index vertex) const { return cell_at(bytes_ + vertex * value_bytes_); }
  Cell cell_at(const std::byte* bytes) const;

  const SharedBytes& storage() const { return *storage_; }
  std::byte* bytes() const { return bytes_; }
  size_t value_bytes() const { return value_bytes_; }
  Cell blank_cell() const;  // A zero of its type.

  std::string name = "value";        // For the header of a file.
  std::string summary;               // An algorithm's own words on it, on rank 0.
  bool is_settled = true;            // False if a limit on the iterations stopped the algorithm.
  bool is_distance = false;          // Infinity, or the highest uint32_t, then means "not reached".
  std::optional<double> modularity;  // Of leiden's communities.
  // Of a search with a target: from the source to it, or empty if there is none. Only these are written.
  std::optional<std::vector<Index>> route;

 private:
  Graph graph_;
  std::shared_ptr<SharedBytes> storage_;
  std::byte* bytes_;
  size_t value_bytes_;
  Reader reader_;
};

// As AnyColumn::write, for several columns of one graph. The first decides what is top.
void write_columns(std::span<const AnyColumn> columns, const std::string& path,
                   const OutputOptions& options = {});

template <class T>
concept Value = (std::is_arithmetic_v<T> || std::is_same_v<T, Label>)&&sizeof(T) <= sizeof(uint64_t);

template <Value T>
class Column : public AnyColumn {
 public:
  // The values are undefined. Make a column with an algorithm or an operator.
  explicit Column(const Graph& of) : AnyColumn(of, sizeof(T), read), size_(of.vertex_count()) {}

  // Local.
  T operator[](Index vertex) const { return data()[vertex]; }
  std::span<const T> values() const { return {data(), size_}; }

  // For operators, which see to it that each value has one writer.
  T* data() const { return reinterpret_cast<T*>(bytes()); }

 private:
  static Cell read(const std::byte* value) {
    using Whole = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    using Wide = std::conditional_t<std::is_floating_point_v<T>, double,
                                    std::conditional_t<std::is_enum_v<T>, T, Whole>>;
    return static_cast<Wide>(*reinterpret_cast<const T*>(value));
  }

  size_t size_;
};

}  // namespace bdgraph
#pragma GCC visibility pop
