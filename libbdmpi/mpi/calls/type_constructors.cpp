// Making derived datatypes, taking them apart and freeing them.
#include "libbdmpi/mpi/calls/type_constructors.hpp"

#include <map>

#include "libbdmpi/mpi/calls/attributes.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::calls {

using mpi::fail;
using mpi::Recipe;

Values check::integers(Call& /*call*/, Array array, Count count) {
  if (count.value != 0 && !array.value) fail_null(array.name);
  Values values(count.value);
  for (int64_t i = 0; i < count.value; ++i) values[i] = array.value[i];
  return values;
}

Values check::sizes(Call& call, Array array, Count count) {
  Values values = integers(call, array, count);
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] < 0) fail(MPI_ERR_ARG, array.name, "[", i, "] is ", values[i], ", which is negative");
  }
  return values;
}

namespace core {
namespace {

using View = std::span<const int64_t>;

Values joined(std::initializer_list<View> parts) {
  size_t size = 0;
  for (const View part : parts) size += part.size();
  Values all;
  all.reserve(size);
  for (const View part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

View one(const int64_t& value) { return {&value, 1}; }

// The values that are addresses, or in a large recipe large counts. All others are ints.
View wide_values(const Recipe& recipe) {
  const View all = recipe.values;
  if (recipe.is_large) {
    if (recipe.combiner == MPI_COMBINER_SUBARRAY) return all.subspan(1, 3 * all[0]);
    return recipe.combiner == MPI_COMBINER_DARRAY ? all.subspan(3, all[2]) : all;
  }
  switch (recipe.combiner) {
    case MPI_COMBINER_HVECTOR:
      return all.last(1);
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
      return all.last(all[0]);
    case MPI_COMBINER_RESIZED:
      return all;
    default:
      return all.last(0);
  }
}

// A BDMPI_ binding counts in size_t, so its recipe is large if it has to be.
MPI_Datatype make(const Call& call, Recipe recipe) {
  const auto is_large = [](int64_t value) { return value != static_cast<int>(value); };
  const View all = recipe.values;
  recipe.is_large = std::string_view(call.name).ends_with("_c") ||
                    std::any_of(all.data(), wide_values(recipe).data(), is_large);
  return mpi::hand_out(*mpi::build(std::move(recipe)));
}

void check_array(int64_t dimensions, int order) {
  if (dimensions == 0) fail(MPI_ERR_DIMS, "ndims is 0");
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
    fail(MPI_ERR_ARG, "order is ", order, ", not MPI_ORDER_C or MPI_ORDER_FORTRAN");
  }
}

void check_distribution(int64_t at, int64_t size, int64_t distribution, int64_t argument, int64_t ranks) {
  if (distribution == MPI_DISTRIBUTE_NONE) {
    if (ranks != 1)
      fail(MPI_ERR_ARG, "array_of_psizes[", at, "] is ", ranks, ", but MPI_DISTRIBUTE_NONE needs 1");
    return;
  }
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC) {
    fail(MPI_ERR_ARG, "array_of_distribs[", at, "] is ", distribution, ", which is not a distribution");
  }
  if (argument == MPI_DISTRIBUTE_DFLT_DARG) return;
  if (argument <= 0 || (distribution == MPI_DISTRIBUTE_BLOCK && argument * ranks < size)) {
    fail(MPI_ERR_ARG, "array_of_dargs[", at, "] is ", argument, ", too small to cover the dimension");
  }
}

// The same arguments give the same handle, which is never freed.
MPI_Datatype f90_type(int combiner, const Values& values, MPI_Datatype twin) {
  static auto* const made = new std::map<std::pair<int, Values>, MPI_Datatype>;
  MPI_Datatype& handle = (*made)[{combiner, values}];
  if (handle == 0) handle = mpi::hand_out(*mpi::build({combiner, values, {mpi::find_datatype(twin)}}));
  return handle;
}

const Recipe& readable_recipe(const Datatype& type, bool takes_large_counts) {
  const Recipe& recipe = mpi::derived(type).recipe;
  if (recipe.is_large && !takes_large_counts) {
    fail(MPI_ERR_TYPE, "datatype was made with large counts, which need the _c form of this call");
  }
  return recipe;
}

std::span<const mpi::TypeRef> visible_types(const Recipe& recipe) {
  return {recipe.types.data(), recipe.is_f90() ? 0 : recipe.types.size()};
}

template <class T>
void expect_room(const Room<T>& room, size_t needed) {
  if (needed != 0 && room.capacity < static_cast<int64_t>(needed)) {
    fail(MPI_ERR_ARG, room.name, " holds ", room.capacity, " values, but the datatype has ", needed);
  }
}

}  // namespace

void type_contiguous(Call& call, int64_t count, const Datatype& old, MPI_Datatype* made) {
  *made = make(call, {MPI_COMBINER_CONTIGUOUS, {count}, {&old}});
}

void type_vector(Call& call, int combiner, int64_t count, int64_t length, int64_t stride, const Datatype& old,
                 MPI_Datatype* made) {
  *made = make(call, {combiner, {count, length, stride}, {&old}});
}

void type_indexed(Call& call, int combiner, int64_t count, const Values& lengths, const Values& places,
                  const Datatype& old, MPI_Datatype* made) {
  *made = make(call, {combiner, joined({one(count), lengths, places}), {&old}});
}

void type_create_indexed_block(Call& call, int combiner, int64_t count, int64_t length, const Values& places,
                               const Datatype& old, MPI_Datatype* made) {
  *made = make(call, {combiner, joined({one(count), one(length), places}), {&old}});
}

void type_create_struct(Call& call, int64_t count, const Values& lengths, const Values& places,
                        const MPI_Datatype* types, MPI_Datatype* made) {
  if (count != 0 && types == nullptr) check::fail_null("array_of_types");
  Recipe recipe{MPI_COMBINER_STRUCT, joined({one(count), lengths, places}), {}};
  recipe.types.reserve(count);
  for (int64_t i = 0; i < count; ++i) {
    const Datatype* type = mpi::find_datatype(types[i]);
    if (type == nullptr) fail(MPI_ERR_TYPE, "array_of_types[", i, "] is not a datatype");
    recipe.types.emplace_back(type);
  }
  *made = make(call, std::move(recipe));
}

void type_create_subarray(Call& call, int64_t dimensions, const Values& sizes, const Values& subsizes,
                          const Values& starts, int order, const Datatype& old, MPI_Datatype* made) {
  check_array(dimensions, order);
  for (int64_t i = 0; i < dimensions; ++i) {
    if (starts[i] > sizes[i] - subsizes[i]) {
      fail(MPI_ERR_ARG, "array_of_starts[", i, "] is ", starts[i], " and array_of_subsizes[", i, "] is ",
           subsizes[i], ", but array_of_sizes[", i, "] is ", sizes[i]);
    }
  }
  *made = make(
      call, {MPI_COMBINER_SUBARRAY, joined({one(dimensions), sizes, subsizes, starts, one(order)}), {&old}});
}

void type_create_darray(Call& call, int size, int rank, int64_t dimensions, const Values& sizes,
                        const Values& distributions, const Values& arguments, const Values& grid, int order,
                        const Datatype& old, MPI_Datatype* made) {
  check_array(dimensions, order);
  if (rank < 0 || rank >= size) fail(MPI_ERR_RANK, "rank is ", rank, ", but size is ", size);
  int64_t ranks = 1;
  for (const int64_t each : grid) ranks = std::min(ranks * each, int64_t{size} + 1);
  if (ranks != size) fail(MPI_ERR_ARG, "the product of array_of_psizes is not size, which is ", size);
  for (int64_t i = 0; i < dimensions; ++i)
    check_distribution(i, sizes[i], distributions[i], arguments[i], grid[i]);
  Values values =
      joined({one(size), one(rank), one(dimensions), sizes, distributions, arguments, grid, one(order)});
  *made = make(call, {MPI_COMBINER_DARRAY, std::move(values), {&old}});
}

void type_create_resized(Call& call, int64_t lower_bound, int64_t extent, const Datatype& old,
                         MPI_Datatype* made) {
  *made = make(call, {MPI_COMBINER_RESIZED, {lower_bound, extent}, {&old}});
}

void type_dup(Call& call, const Datatype& old, MPI_Datatype* made) {
  const mpi::TypeRef copy = mpi::build({MPI_COMBINER_DUP, {}, {&old}});
  *made = MPI_DATATYPE_NULL;
  const MPI_Datatype handle = mpi::hand_out(*copy);
  try {
    copy_attributes(call, old.handle, handle);
  } catch (const mpi::Error&) {
    mpi::take_back(*copy);
    throw;
  }
  *made = handle;
}

void type_create_f90_integer(Call& /*call*/, int range, MPI_Datatype* made) {
  if (range > 18) fail(MPI_ERR_ARG, "r is ", range, ", but no integer has more than 18 digits");
  const MPI_Datatype twin = range <= 2   ? MPI_INTEGER1
                            : range <= 4 ? MPI_INTEGER2
                            : range <= 9 ? MPI_INTEGER4
                                         : MPI_INTEGER8;
  *made = f90_type(MPI_COMBINER_F90_INTEGER, {range}, twin);
}

// The kinds are those that GNU Fortran selects.
void type_create_f90_real(Call& /*call*/, int combiner, int precision, int range, MPI_Datatype* made) {
  struct Kind {
    int precision;
    int range;
    MPI_Datatype real;
    MPI_Datatype complex;
  };
  using Long = std::numeric_limits<long double>;
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
    fail(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
  for (const Kind& kind :
       {Kind{6, 37, MPI_REAL4, MPI_COMPLEX8}, Kind{15, 307, MPI_REAL8, MPI_COMPLEX16},
        Kind{Long::digits10, -Long::min_exponent10, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
        Kind{33, 4931, MPI_REAL16, MPI_COMPLEX32}}) {
    if (precision > kind.precision || range > kind.range) continue;
    *made =
        f90_type(combiner, {precision, range}, combiner == MPI_COMBINER_F90_REAL ? kind.real : kind.complex);
    return;
  }
  fail(MPI_ERR_ARG, "p is ", precision, " and r is ", range, ", which no real kind provides");
}

void type_match_size(Call& /*call*/, int type_class, int size, MPI_Datatype* found) {
  static constexpr std::pair<int, MPI_Datatype> kCandidates[] = {
      {MPI_TYPECLASS_REAL, mpi::kReal2},     {MPI_TYPECLASS_REAL, MPI_REAL4},
      {MPI_TYPECLASS_REAL, MPI_REAL8},       {MPI_TYPECLASS_REAL, MPI_REAL16},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER1}, {MPI_TYPECLASS_INTEGER, MPI_INTEGER2},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER4}, {MPI_TYPECLASS_INTEGER, MPI_INTEGER8},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8}, {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32}};
  for (const auto& [its_class, handle] : kCandidates) {
    if (its_class != type_class || mpi::find_datatype(handle)->extent != size) continue;
    *found = handle;
    return;
  }
  fail(MPI_ERR_ARG, "typeclass is ", type_class, " and size is ", size, ", which no datatype matches");
}

void type_commit(Call& call, const MPI_Datatype* handle) {
  const Datatype& type = check::any_type(call, {*handle, "datatype"});
  if (type.is_derived) mpi::derived(type).committed = true;
}

void type_free(Call& call, MPI_Datatype* handle) {
  const mpi::TypeRef type = &check::any_type(call, {*handle, "datatype"});
  if (type->is_predefined() || mpi::derived(*type).recipe.is_f90()) {
    fail(MPI_ERR_TYPE, "datatype is predefined, and cannot be freed");
  }
  if (mpi::derived(*type).handles == 0) fail(MPI_ERR_TYPE, "datatype has been freed before");
  if (mpi::derived(*type).handles == 1) delete_attributes(call, *handle);
  mpi::take_back(*type);
  *handle = MPI_DATATYPE_NULL;
}

void type_get_envelope(Call& /*call*/, const Datatype& type, CountOut integers, CountOut addresses,
                       MPI_Count* large_counts, CountOut types, int* combiner) {
  const Recipe named{MPI_COMBINER_NAMED, {}, {}};
  const Recipe& recipe = type.is_derived ? readable_recipe(type, large_counts != nullptr) : named;
  const int64_t wide = std::ssize(wide_values(recipe));
  integers.set(std::ssize(recipe.values) - wide);
  addresses.set(recipe.is_large ? 0 : wide);
  if (large_counts != nullptr) *large_counts = recipe.is_large ? wide : 0;
  types.set(std::ssize(visible_types(recipe)));
  *combiner = recipe.combiner;
}

void type_get_contents(Call& /*call*/, const Datatype& type, Room<int> integers, Room<MPI_Aint> addresses,
                       std::optional<Room<MPI_Count>> large_counts, Room<MPI_Datatype> types) {
  if (type.is_predefined()) fail(MPI_ERR_TYPE, "datatype is ", type.name, ", which has no contents");
  const Recipe& recipe = readable_recipe(type, large_counts.has_value());
  const View all = recipe.values;
  const View wide = wide_values(recipe);

  expect_room(integers, all.size() - wide.size());
  expect_room(types, visible_types(recipe).size());
  const auto copy_wide = [&](auto room) {
    expect_room(room, wide.size());
    std::copy(wide.begin(), wide.end(), room.values);
  };
  recipe.is_large&& large_counts ? copy_wide(*large_counts) : copy_wide(addresses);
  int* rest = std::copy(all.data(), wide.data(), integers.values);
  std::copy(wide.data() + wide.size(), all.data() + all.size(), rest);

  for (const mpi::TypeRef& part : visible_types(recipe)) *types.values++ = mpi::hand_out(*part);
}

}  // namespace core
}  // namespace bdmpi::calls
