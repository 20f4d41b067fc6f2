#include "libbdmpi/mpi/type_recipe.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "libbdmpi/mpi/error.hpp"

namespace bdmpi::mpi {
namespace {

[[noreturn]] void fail_overflow() { fail(MPI_ERR_ARG, "the new datatype's size or extent exceeds 63 bits"); }

int64_t plus(int64_t left, int64_t right) {
  int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) fail_overflow();
  return sum;
}

int64_t minus(int64_t left, int64_t right) {
  int64_t difference = 0;
  if (__builtin_sub_overflow(left, right, &difference)) fail_overflow();
  return difference;
}

int64_t times(int64_t left, int64_t right) {
  int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) fail_overflow();
  return product;
}

// An empty one covers nothing, unlike one of length 0.
struct Range {
  bool is_empty = true;
  int64_t low = 0;
  int64_t high = 0;

  // Moves its ends.
  void move(int64_t low_by, int64_t high_by) {
    if (is_empty) return;
    low = plus(low, low_by);
    high = plus(high, high_by);
  }
  void cover(const Range& other) {
    if (other.is_empty) return;
    *this = is_empty ? other : Range{false, std::min(low, other.low), std::max(high, other.high)};
  }
};

// A type in the making.
struct Shape {
  Shape() = default;
  explicit Shape(const Datatype& type)
      : size(type.size),
        external_size(type.external_size),
        elements(type.elements),
        alignment(type.alignment),
        bounds{false, type.lower_bound, type.lower_bound + type.extent},
        data{type.size == 0, type.true_lb, type.true_ub},
        basic(type.basic),
        layout(layout_of(type)) {}

  Shape repeated(int64_t count, int64_t stride) const {
    if (count == 0) return {};
    Shape result = *this;
    result.size = times(size, count);
    result.external_size = times(external_size, count);
    result.elements = times(elements, count);
    const int64_t last = times(count - 1, stride);
    result.bounds.move(std::min<int64_t>(last, 0), std::max<int64_t>(last, 0));
    result.data.move(std::min<int64_t>(last, 0), std::max<int64_t>(last, 0));
    result.layout = layout.repeated(count, stride);
    return result;
  }

  Shape shifted(int64_t by) && {
    bounds.move(by, by);
    data.move(by, by);
    layout = layout.shifted(by);
    return std::move(*this);
  }

  Shape resized(int64_t lower_bound, int64_t extent) && {
    bounds = {false, lower_bound, plus(lower_bound, extent)};
    return std::move(*this);
  }

  int64_t size = 0;
  int64_t external_size = 0;
  int64_t elements = 0;
  int64_t alignment = 1;
  Range bounds;
  Range data;
  const Datatype* basic = nullptr;
  Layout layout;
};

class Sequence {
 public:
  void add(const Shape& part) {
    if (part.size != 0) whole_.basic = whole_.size == 0 || whole_.basic == part.basic ? part.basic : nullptr;
    whole_.size = plus(whole_.size, part.size);
    whole_.external_size = plus(whole_.external_size, part.external_size);
    whole_.elements += part.elements;
    whole_.alignment = std::max(whole_.alignment, part.alignment);
    whole_.bounds.cover(part.bounds);
    whole_.data.cover(part.data);
    list_.add(part.layout);
  }

  Shape finish() && {
    whole_.layout = std::move(list_).finish();
    return std::move(whole_);
  }

 private:
  Shape whole_;
  Layout::List list_;
};

// `lengths` has `step` 0 when all blocks share one length.
Shape indexed(const Datatype& old, int64_t count, const int64_t* lengths, int64_t step, const int64_t* places,
              int64_t unit) {
  const Shape one(old);
  Sequence all;
  Shape block;
  for (int64_t i = 0, length = 0; i < count; ++i) {
    if (lengths[i * step] != length) block = one.repeated(length = lengths[i * step], old.extent);
    all.add(Shape(block).shifted(times(places[i], unit)));
  }
  return std::move(all).finish();
}

// As in MPICH 4, MPI_LB and MPI_UB bind only in the struct that names them, and any other struct is padded.
Shape structure(const Recipe& recipe) {
  const size_t count = recipe.types.size();
  Sequence all;
  std::optional<int64_t> lower;
  std::optional<int64_t> upper;
  for (size_t i = 0; i < count; ++i) {
    const Datatype& type = *recipe.types[i];
    const int64_t length = recipe.values[1 + i];
    const int64_t place = recipe.values[1 + count + i];
    if (length == 0) continue;
    if (type.handle == MPI_LB) {
      lower = std::min(lower.value_or(place), place);
    } else if (type.handle == MPI_UB) {
      upper = std::max(upper.value_or(place), place);
    } else {
      all.add(Shape(type).repeated(length, type.extent).shifted(place));
    }
  }
  Shape shape = std::move(all).finish();
  Range& bounds = shape.bounds;
  if (const int64_t rest = minus(bounds.high, bounds.low) % shape.alignment; rest != 0) {
    bounds.high = plus(bounds.high, shape.alignment - rest);
  }
  if (lower || upper) bounds = {false, lower.value_or(bounds.low), upper.value_or(bounds.high)};
  return shape;
}

// Builds an array from its fastest dimension on. pick(dimension, shape, stride) selects along one.
template <class Pick>
Shape array(const Datatype& old, int64_t dimensions, const int64_t* sizes, int64_t order, Pick pick) {
  Shape shape(old);
  int64_t stride = old.extent;
  for (int64_t step = 0; step < dimensions; ++step) {
    const int64_t dimension = order == MPI_ORDER_C ? dimensions - 1 - step : step;
    shape = pick(dimension, shape, stride);
    stride = times(stride, sizes[dimension]);
  }
  return std::move(shape).resized(0, stride);
}

Shape subarray(const Datatype& old, const int64_t* values) {
  const int64_t dimensions = values[0];
  const int64_t* sizes = values + 1;
  const int64_t* subsizes = sizes + dimensions;
  const int64_t* starts = subsizes + dimensions;
  return array(old, dimensions, sizes, starts[dimensions],
               [&](int64_t at, const Shape& inner, int64_t stride) {
                 return inner.repeated(subsizes[at], stride).shifted(times(starts[at], stride));
               });
}

// Every distribution is cyclic: a block one has a single cycle.
Shape darray(const Datatype& old, const int64_t* values) {
  const int64_t dimensions = values[2];
  const int64_t* sizes = values + 3;
  const int64_t* distributions = sizes + dimensions;
  const int64_t* arguments = distributions + dimensions;
  const int64_t* grid = arguments + dimensions;
  return array(old, dimensions, sizes, grid[dimensions], [&](int64_t at, const Shape& inner, int64_t stride) {
    int64_t coordinate = values[1];
    for (int64_t later = at + 1; later < dimensions; ++later) coordinate /= grid[later];
    coordinate %= grid[at];
    int64_t block = arguments[at];
    if (distributions[at] == MPI_DISTRIBUTE_NONE || block == MPI_DISTRIBUTE_DFLT_DARG) {
      block = distributions[at] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[at] - 1) / grid[at] + 1;
    }
    block = std::clamp<int64_t>(sizes[at], 1, std::max<int64_t>(block, 1));
    const int64_t cycle = times(block, grid[at]);
    const int64_t cycles = sizes[at] / cycle;
    const int64_t rest = std::clamp<int64_t>(sizes[at] % cycle - coordinate * block, 0, block);
    Sequence mine;
    mine.add(inner.repeated(block, stride).repeated(cycles, times(cycle, stride)));
    mine.add(inner.repeated(rest, stride).shifted(times(cycles * cycle, stride)));
    return std::move(mine).finish().shifted(times(coordinate * block, stride));
  });
}

Shape shape_of(const Recipe& recipe) {
  if (recipe.combiner == MPI_COMBINER_STRUCT) return structure(recipe);
  const Datatype& old = *recipe.types[0];
  const int64_t* values = recipe.values.data();
  switch (recipe.combiner) {
    case MPI_COMBINER_CONTIGUOUS:
      return Shape(old).repeated(values[0], old.extent);
    case MPI_COMBINER_VECTOR:
      return Shape(old).repeated(values[1], old.extent).repeated(values[0], times(values[2], old.extent));
    case MPI_COMBINER_HVECTOR:
      return Shape(old).repeated(values[1], old.extent).repeated(values[0], values[2]);
    case MPI_COMBINER_INDEXED:
      return indexed(old, values[0], values + 1, 1, values + 1 + values[0], old.extent);
    case MPI_COMBINER_HINDEXED:
      return indexed(old, values[0], values + 1, 1, values + 1 + values[0], 1);
    case MPI_COMBINER_INDEXED_BLOCK:
      return indexed(old, values[0], values + 1, 0, values + 2, old.extent);
    case MPI_COMBINER_HINDEXED_BLOCK:
      return indexed(old, values[0], values + 1, 0, values + 2, 1);
    case MPI_COMBINER_SUBARRAY:
      return subarray(old, values);
    case MPI_COMBINER_DARRAY:
      return darray(old, values);
    case MPI_COMBINER_RESIZED:
      return Shape(old).resized(values[0], values[1]);
    default:
      return Shape(old);
  }
}

TypeRef build_committed(Recipe recipe) {
  TypeRef type = build(std::move(recipe));
  derived(*type).committed = true;
  return type;
}

// A type is its handle if predefined, and else the place of its record, which follows those of its parts:
// the combiner, the counts of values and of types, the values and the types.
int64_t record(const Datatype& type, std::vector<int64_t>& out, std::map<const Datatype*, int64_t>& places) {
  if (type.is_predefined()) return -int64_t{static_cast<uint32_t>(type.handle)};
  if (const auto known = places.find(&type); known != places.end()) return known->second;
  const Recipe& recipe = derived(type).recipe;
  std::vector<int64_t> parts;
  parts.reserve(recipe.types.size());
  for (const TypeRef& part : recipe.types) parts.push_back(record(*part, out, places));
  out.insert(out.end(), {recipe.combiner, std::ssize(recipe.values), std::ssize(parts)});
  out.insert(out.end(), recipe.values.begin(), recipe.values.end());
  out.insert(out.end(), parts.begin(), parts.end());
  return places.emplace(&type, std::ssize(places)).first->second;
}

// Calls use(part, how many) for the parts of one element, until it returns false.
template <class Use>
void for_each_part(const Datatype& type, Use use) {
  const Recipe& recipe = derived(type).recipe;
  for (size_t i = 0; i < recipe.types.size(); ++i) {
    const Datatype& part = *recipe.types[i];
    if (part.size == 0) continue;
    const uint64_t count =
        recipe.combiner == MPI_COMBINER_STRUCT ? recipe.values[1 + i] : type.size / part.size;
    if (!use(part, count)) return;
  }
}

uint64_t first_of_pair(const Datatype& pair) {
  return pair.element == Element::kTwoReals ? pair.size / 2 : pair.size - sizeof(int);
}

// Converts between two measures of a signature's beginning. What is left over stays in `amount`.
uint64_t measure(const Datatype& type, uint64_t& amount, uint64_t Datatype::*from, uint64_t Datatype::*to) {
  if (type.size == 0) return 0;
  uint64_t result = amount / (type.*from) * (type.*to);
  amount %= type.*from;
  if (amount == 0) return result;
  if (type.is_predefined()) {
    const bool from_bytes = from == &Datatype::size;
    if (type.elements != 2 || (from_bytes && amount != first_of_pair(type))) return result;
    amount = 0;
    return result + (from_bytes ? 1 : first_of_pair(type));
  }
  for_each_part(type, [&](const Datatype& part, uint64_t count) {
    if (amount < count * (part.*from)) {
      result += measure(part, amount, from, to);
      return false;
    }
    amount -= count * (part.*from);
    result += count * (part.*to);
    return true;
  });
  return result;
}

}  // namespace

TypeRef build(Recipe recipe) {
  Shape shape = shape_of(recipe);
  const int64_t extent = minus(shape.bounds.high, shape.bounds.low);
  const bool spans_its_size = minus(shape.data.high, shape.data.low) == shape.size && extent == shape.size;
  auto* type = new DerivedType{};
  type->is_derived = true;
  type->is_dense = shape.layout.is_run() && shape.data.low == 0 && spans_its_size;
  type->committed = recipe.is_f90() || (recipe.combiner == MPI_COMBINER_DUP && recipe.types[0]->committed);
  type->size = shape.size;
  type->external_size = shape.external_size;
  type->elements = shape.elements;
  type->alignment = shape.alignment;
  type->lower_bound = shape.bounds.low;
  type->extent = extent;
  type->true_lb = shape.data.low;
  type->true_ub = shape.data.high;
  type->basic = shape.basic;
  type->recipe = std::move(recipe);
  type->layout = std::move(shape.layout);
  return type;
}

std::vector<int64_t> describe(const Datatype& type) {
  std::vector<int64_t> description;
  std::map<const Datatype*, int64_t> places;
  const int64_t top = record(type, description, places);
  description.push_back(top);
  return description;
}

TypeRef rebuild(std::span<const int64_t> description) {
  std::vector<TypeRef> built;
  const auto named = [&](int64_t name) -> TypeRef {
    return name < 0 ? TypeRef(find_datatype(static_cast<MPI_Datatype>(-name))) : built[name];
  };
  while (description.size() > 1) {
    const auto values = description.subspan(3, description[1]);
    const auto parts = description.subspan(3 + values.size(), description[2]);
    Recipe recipe{static_cast<int>(description[0]), {values.begin(), values.end()}, {}};
    for (const int64_t part : parts) recipe.types.push_back(named(part));
    built.push_back(build_committed(std::move(recipe)));
    description = description.subspan(3 + values.size() + parts.size());
  }
  return named(description[0]);
}

TypeRef with_basic_sizes(const Datatype& type, FunctionRef<uint64_t(const Datatype&)> size_of) {
  if (type.is_predefined()) {
    if (type.size == 0) return &type;
    const auto bytes = static_cast<int64_t>(size_of(type));
    return build_committed({MPI_COMBINER_CONTIGUOUS, {bytes}, {find_datatype(MPI_BYTE)}});
  }
  Recipe recipe = derived(type).recipe;
  for (TypeRef& part : recipe.types) part = with_basic_sizes(*part, size_of);
  return build_committed(std::move(recipe));
}

void for_each_basic(const Datatype& type, uint64_t count, FunctionRef<void(const Datatype&, uint64_t)> use) {
  if (count == 0 || type.size == 0) return;
  if (type.basic != nullptr) return use(*type.basic, count * (type.size / type.basic->size));
  for (; count != 0; --count) {
    for_each_part(type, [&](const Datatype& part, uint64_t repeats) {
      for_each_basic(part, repeats, use);
      return true;
    });
  }
}

int64_t elements_in(const Datatype& type, uint64_t bytes) {
  const uint64_t elements = measure(type, bytes, &Datatype::size, &Datatype::elements);
  return bytes == 0 ? static_cast<int64_t>(elements) : -1;
}

uint64_t bytes_in(const Datatype& type, uint64_t elements) {
  return measure(type, elements, &Datatype::elements, &Datatype::size);
}

}  // namespace bdmpi::mpi
