#include "libbdgraph/runtime/column.hpp"

#include <cmath>
#include <queue>

namespace bdgraph {
namespace {

// Keeps so many of the lowest keys.
template <class Key>
class Lowest {
 public:
  explicit Lowest(uint64_t count) : count_(count) {}

  // The highest that is kept, once there is no more room.
  const Key* bound() const { return count_ != 0 && keys_.size() == count_ ? &keys_.top() : nullptr; }
  void add(const Key& key) {
    if (count_ == 0 || (bound() != nullptr && !(key < *bound()))) return;
    if (keys_.size() == count_) keys_.pop();
    keys_.push(key);
  }
  std::vector<Key> take_sorted() {
    std::vector<Key> sorted(keys_.size());
    for (; !keys_.empty(); keys_.pop()) sorted[keys_.size() - 1] = keys_.top();
    return sorted;
  }

 private:
  uint64_t count_;
  std::priority_queue<Key> keys_;
};

// Sorts as the values do. Nothing for no value.
std::optional<uint64_t> order_of(const Cell& cell) {
  if (const auto* real = std::get_if<double>(&cell))
    return std::isnan(*real) ? std::nullopt : std::optional(ordered_bits(*real + 0.0));
  if (const auto* whole = std::get_if<int64_t>(&cell))
    return static_cast<uint64_t>(*whole) ^ order_bias(IdKind::kSigned);
  if (const auto* count = std::get_if<uint64_t>(&cell)) return *count;
  return std::holds_alternative<Label>(cell) ? std::optional(static_cast<uint64_t>(std::get<Label>(cell)))
                                             : std::nullopt;
}

Field field_of(const AnyColumn& column) {
  const Cell blank = column.blank_cell();
  if (std::holds_alternative<Label>(blank)) return id_field(column.name, *column.graph().state().store);
  if (std::holds_alternative<double>(blank)) return {column.name, cells::Kind::kReal, false, "infinity"};
  const bool is_high = std::holds_alternative<uint64_t>(blank) && column.value_bytes() == sizeof(uint64_t);
  return {column.name, is_high ? cells::Kind::kUnsigned : cells::Kind::kSigned, false, "9223372036854775807"};
}

// `values` are as the column holds them, one in each number.
void add_values(const AnyColumn& column, std::span<const uint64_t> values, Strip& strip) {
  const Cell blank = column.blank_cell();
  if (std::holds_alternative<Label>(blank)) return add_ids(*column.graph().state().store, values, strip);
  const bool is_wide = std::holds_alternative<uint64_t>(blank) || column.value_bytes() == sizeof(uint64_t);
  if (is_wide && !column.is_distance)
    return static_cast<void>(std::ranges::copy(values, strip.add_numbers(values.size()).begin()));
  for (const uint64_t& bits : values) {
    std::visit(
        [&]<class T>(T value) {
          if constexpr (std::is_arithmetic_v<T>) return strip.add_bits(std::bit_cast<uint64_t>(value));
          strip.add_null();
        },
        column.cell_at(bytes_of(bits).data()));
  }
}

void gather(const AnyColumn& column, std::span<const Index> vertices, std::vector<uint64_t>& values) {
  const size_t width = column.value_bytes();
  values.resize(vertices.size());
  for (size_t i = 0; i < vertices.size(); ++i)
    values[i] = load_narrow(column.bytes() + vertices[i] * width, width);
}

// `load` gives the values of some vertices in one column.
template <class Load>
Output::Table table_of(std::span<const AnyColumn> columns, Load load) {
  Output::Table table;
  for (const AnyColumn& column : columns) table.fields.push_back(field_of(column));
  table.fill = [=, values = std::vector<uint64_t>()](std::span<const Index> vertices,
                                                     std::span<Strip> strips) mutable {
    for (size_t i = 0; i < strips.size(); ++i) {
      load(i, vertices, values);
      add_values(columns[i], values, strips[i]);
    }
  };
  return table;
}

}  // namespace

SpooledColumns::SpooledColumns(const Graph& graph, size_t count) {
  const Runtime& runtime = graph.state().runtime;
  if (runtime.world.part == 0)
    spools_.emplace(runtime.workspace, count, runtime.workspace.budget / 8 / runtime.world.locals());
}

// The pages are dealt as Output deals them.
void SpooledColumns::put(size_t place, const AnyColumn& column) {
  if (!spools_) return;
  const GraphState& state = column.graph().state();
  const World& world = state.runtime.world;
  Spool& spool = spools_->all[place];
  const size_t width = column.value_bytes();
  std::vector<uint64_t> values;
  for (size_t page = world.local; page < state.store->id_pages().size(); page += world.locals()) {
    gather(column, state.store->indices(page), values);
    spool.put_narrow(values, width);
  }
  spool.close();
  world.sync();
}

uint64_t SpooledColumns::write(std::span<const AnyColumn> columns, Output& output) {
  if (spools_) spools_->seal();
  std::vector<Spool::Reader> readers = spools_ ? spools_->readers() : std::vector<Spool::Reader>();
  const auto load = [&](size_t i, std::span<const Index> vertices, std::vector<uint64_t>& values) {
    values.resize(vertices.size());
    readers[i].get_narrow(values, columns[i].value_bytes());
  };
  return output.write(*columns[0].graph().state().store, table_of(columns, load));
}

std::vector<Label> largest_groups(const AnyColumn& column, uint64_t count) {
  const Runtime& runtime = column.graph().state().runtime;
  const uint64_t vertices = column.graph().vertex_count();
  const std::span labels(reinterpret_cast<const Ordinal*>(column.bytes()), vertices);
  const uint64_t band = runtime.workspace.budget / 3 / runtime.world.locals() / sizeof(uint32_t);
  Lowest<std::pair<int64_t, Ordinal>> largest(count);
  for (uint64_t first = 0; first < vertices; first += band) {
    std::vector<uint32_t> sizes(std::min(band, vertices - first));
    for (const Ordinal label : labels) {
      if (label - first < sizes.size()) ++sizes[label - first];
    }
    for (size_t place = 0; place < sizes.size(); ++place) {
      if (sizes[place] != 0) largest.add({-int64_t{sizes[place]}, first + place});
    }
  }
  std::vector<Label> groups;
  for (const auto& [size, label] : largest.take_sorted()) groups.push_back(Label{label});
  std::ranges::sort(groups);
  return groups;
}

std::vector<Ranked> best_vertices(const AnyColumn& column, uint64_t count) {
  const Store& store = *column.graph().state().store;
  Lowest<std::tuple<uint64_t, Ordinal, Index>> best(count);
  for (const Block& block : store.blocks()) {
    std::vector<Ordinal> ordinals;
    for (Index vertex = block.first; vertex < block.first + block.rows; ++vertex) {
      const std::optional order = order_of(column.cell(vertex));
      if (!order) continue;
      const uint64_t key = column.is_distance ? *order : ~*order;
      if (const auto* bound = best.bound(); bound != nullptr && key > std::get<0>(*bound)) continue;
      if (ordinals.empty()) ordinals = store.ordinals(block);
      best.add({key, ordinals[vertex - block.first], vertex});
    }
  }
  std::vector<Ranked> ranked;
  for (const auto& [key, ordinal, vertex] : best.take_sorted()) ranked.push_back({vertex, ordinal});
  return ranked;
}

uint64_t write_columns(std::span<const AnyColumn> columns, Output& output, std::optional<uint64_t> top) {
  const AnyColumn& first = columns.front();
  const World& world = first.graph().state().runtime.world;
  const Store& store = *first.graph().state().store;
  uint64_t bytes = 0;
  for (const AnyColumn& column : columns) {
    if (column.graph().vertex_count() != store.summary().vertices)
      throw UsageError("the columns are of different graphs");
    bytes += column.value_bytes() * store.summary().vertices;
  }
  const uint64_t budget = first.graph().state().runtime.workspace.budget;
  if (!top && !first.route && columns.size() > 1 && bytes >= budget * 2 / 3) {
    SpooledColumns spooled(first.graph(), columns.size());
    for (size_t i = 0; i < columns.size(); ++i) spooled.put(i, columns[i]);
    return spooled.write(columns, output);
  }
  Output::Table table = table_of(columns, [&](size_t i, std::span<const Index> vertices, auto& values) {
    gather(columns[i], vertices, values);
  });
  std::vector<Label> groups;
  if (first.route) {
    table.rows.emplace();
    for (const Index vertex : *first.route) table.rows->push_back({vertex, store.ordinal(vertex)});
  } else if (top && std::holds_alternative<Label>(first.blank_cell())) {
    if (world.part == 0) groups = largest_groups(first, *top);
    table.has_row = [&](Index vertex) {
      return std::ranges::binary_search(groups, std::get<Label>(first.cell(vertex)));
    };
  } else if (top) {
    table.rows = world.rank == 0 ? best_vertices(first, *top) : std::vector<Ranked>();
  }
  return output.write(store, table);
}

void write_columns(std::span<const AnyColumn> columns, const std::string& path,
                   const OutputOptions& options) {
  if (columns.empty()) throw UsageError("there is no column to write");
  Output output(columns.front().graph().state().runtime, destination_of(path, options));
  write_columns(columns, output, options.top);
}

AnyColumn::AnyColumn(const Graph& graph, size_t value_bytes, Reader reader)
    : graph_(graph),
      storage_(
          std::make_shared<SharedBytes>(graph.state().runtime.world, graph.vertex_count() * value_bytes)),
      bytes_(storage_->bytes()),
      value_bytes_(value_bytes),
      reader_(reader) {}

Cell AnyColumn::cell_at(const std::byte* bytes) const {
  const Cell value = reader_(bytes);
  if (!is_distance) return value;
  const auto* hops = std::get_if<uint64_t>(&value);
  const auto* length = std::get_if<double>(&value);
  return (hops != nullptr && *hops == UINT32_MAX) || (length != nullptr && *length == HUGE_VAL) ? Cell()
                                                                                                : value;
}

Cell AnyColumn::blank_cell() const {
  alignas(std::max_align_t) static constexpr std::array<std::byte, sizeof(std::max_align_t)> kZeros{};
  return reader_(kZeros.data());
}

std::vector<Index> AnyColumn::top(uint64_t count) const {
  std::vector<Index> vertices;
  for (const Ranked& ranked : best_vertices(*this, count)) vertices.push_back(ranked.vertex);
  return vertices;
}

void AnyColumn::write(const std::string& path, const OutputOptions& options) const {
  write_columns({this, 1}, path, options);
}

}  // namespace bdgraph
