#include "libbdmpi/mpi/calls/representation.hpp"

#include <list>
#include <vector>

#include "libbdmpi/mpi/external32.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;

// Never destroyed: a program may call MPI from its own exit handlers.
std::list<Representation>& representations() {
  static auto* const all =
      new std::list<Representation>{{"native", {}}, {"internal", {}}, {"external32", {}}};
  return *all;
}

const Representation* find(std::string_view name) {
  for (const Representation& each : representations()) {
    if (each.name() == name) return &each;
  }
  return nullptr;
}

bool is_set(const Representation::Conversion& conversion) {
  return conversion.narrow != nullptr || conversion.wide != nullptr;
}

}  // namespace

// Predefined items that one call of a conversion function serves.
struct Representation::Batch {
  uint64_t first = 0;
  uint64_t items = 0;
  uint64_t file_bytes = 0;
};

const Representation& Representation::named(std::string_view name) {
  const Representation* found = find(name);
  if (found == nullptr) fail(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"", name, "\", which is not known");
  return *found;
}

void Representation::add(std::string_view name, const Functions& functions) {
  if (name.empty() || name.size() >= MPI_MAX_DATAREP_STRING) {
    fail(MPI_ERR_ARG, "datarep has ", name.size(), " characters, not 1 to ", MPI_MAX_DATAREP_STRING - 1);
  }
  if (find(name) != nullptr) fail(MPI_ERR_DUP_DATAREP, "datarep is \"", name, "\", which exists");
  representations().emplace_back(name, functions);
}

uint64_t Representation::size_of(Call& call, const Datatype& basic) const {
  if (is_external32()) return basic.external_size;
  MPI_Aint extent = 0;
  const int code = call.unlocked([&] { return functions_.extent(basic.handle, &extent, functions_.state); });
  if (code != MPI_SUCCESS || extent <= 0) {
    fail(MPI_ERR_CONVERSION, "the extent function of \"", name_, "\" failed for ", basic.name);
  }
  return extent;
}

mpi::TypeRef Representation::in_file(Call& call, const Datatype& type) const {
  if (!is_external32() && functions_.extent == nullptr) return &type;
  return mpi::with_basic_sizes(type, [&](const Datatype& basic) { return size_of(call, basic); });
}

uint64_t Representation::bytes_in_file(Call& call, const Buffer& buffer) const {
  return buffer.count * (is_external32() ? buffer.type->external_size : in_file(call, *buffer.type)->size);
}

// Covers the items that fit in `most` bytes of the file, and returns their packed bytes.
uint64_t Representation::for_each_batch(Call& call, const Buffer& buffer, uint64_t most,
                                        mpi::FunctionRef<void(const Batch&, std::byte*)> use) const {
  constexpr uint64_t kBatchBytes = 64 * kKiB;
  std::vector<std::byte> staging;
  Batch batch;
  uint64_t packed = 0;
  const auto flush = [&] {
    staging.resize(std::max(staging.size(), batch.file_bytes));
    if (batch.items != 0) use(batch, staging.data());
    batch = {batch.first + batch.items};
  };
  mpi::for_each_basic(*buffer.type, buffer.count, [&](const Datatype& basic, uint64_t count) {
    if (most == 0) return;
    const uint64_t size = size_of(call, basic);
    uint64_t left = std::min(count, most / size);
    most = left < count ? 0 : most - left * size;
    packed += left * basic.size;
    while (left != 0) {
      const uint64_t some = std::min(left, kBatchBytes / size + 1);
      batch.items += some;
      batch.file_bytes += some * size;
      left -= some;
      if (batch.file_bytes >= kBatchBytes) flush();
    }
  });
  flush();
  return packed;
}

void Representation::convert(Call& call, const Conversion& conversion, const Buffer& buffer,
                             const Batch& batch, std::byte* in_file) const {
  const auto first = static_cast<MPI_Offset>(batch.first);
  const auto items = static_cast<int>(batch.items);
  const int code = call.unlocked([&] {
    return conversion.wide != nullptr
               ? conversion.wide(buffer.base, buffer.type->handle, items, in_file, first, functions_.state)
               : conversion.narrow(buffer.base, buffer.type->handle, items, in_file, first, functions_.state);
  });
  if (code != MPI_SUCCESS)
    fail(MPI_ERR_CONVERSION, "a conversion function of \"", name_, "\" returned ", code);
}

void Representation::write(Call& call, const Buffer& from, Sink sink) const {
  if (is_external32()) return mpi::to_external32(from, sink);
  if (!is_set(functions_.write)) {
    return from.pack([&](uint64_t /*offset*/, const std::byte* data, uint64_t bytes) { sink(data, bytes); });
  }
  for_each_batch(call, from, UINT64_MAX, [&](const Batch& batch, std::byte* staging) {
    convert(call, functions_.write, from, batch, staging);
    sink(staging, batch.file_bytes);
  });
}

uint64_t Representation::read(Call& call, const Buffer& into, uint64_t present, Source source) const {
  if (is_external32()) {
    return mpi::from_external32(into, [&](std::byte* data, uint64_t bytes) {
      bytes = std::min(bytes, present);
      present -= bytes;
      source(data, bytes);
      return bytes;
    });
  }
  if (!is_set(functions_.read)) {
    present = std::min(present, into.bytes());
    into.unpack(present, [&](uint64_t /*offset*/, std::byte* data, uint64_t bytes) { source(data, bytes); });
    return present;
  }
  return for_each_batch(call, into, present, [&](const Batch& batch, std::byte* staging) {
    source(staging, batch.file_bytes);
    convert(call, functions_.read, into, batch, staging);
  });
}

}  // namespace bdmpi::calls
