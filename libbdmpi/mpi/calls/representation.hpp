// How data is represented in a file: as in memory, in external32, or by functions of the program's.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

class Representation {
 public:
  // Of each pair, at most one is set. With neither, the bytes pass as they are.
  struct Conversion {
    MPI_Datarep_conversion_function* narrow = nullptr;
    MPI_Datarep_conversion_function_c* wide = nullptr;
  };
  struct Functions {
    Conversion read;
    Conversion write;
    MPI_Datarep_extent_function* extent = nullptr;
    void* state = nullptr;
  };

  using Sink = mpi::FunctionRef<void(const std::byte* data, uint64_t bytes)>;
  using Source = mpi::FunctionRef<void(std::byte* data, uint64_t bytes)>;

  // These two throw Error. A representation lasts as long as the process.
  static const Representation& named(std::string_view name);
  static void add(std::string_view name, const Functions& functions);

  Representation(std::string_view name, const Functions& functions) : name_(name), functions_(functions) {}

  const std::string& name() const { return name_; }

  // The type as it lies in the file, and the bytes that a buffer takes there.
  mpi::TypeRef in_file(Call& call, const Datatype& type) const;
  uint64_t bytes_in_file(Call& call, const Buffer& buffer) const;

  void write(Call& call, const Buffer& from, Sink sink) const;

  // Takes at most `present` bytes from the source. Returns the packed bytes of the buffer that were filled.
  uint64_t read(Call& call, const Buffer& into, uint64_t present, Source source) const;

 private:
  struct Batch;

  bool is_external32() const { return name_ == "external32"; }
  uint64_t size_of(Call& call, const Datatype& basic) const;
  uint64_t for_each_batch(Call& call, const Buffer& buffer, uint64_t most,
                          mpi::FunctionRef<void(const Batch&, std::byte*)> use) const;
  void convert(Call& call, const Conversion& conversion, const Buffer& buffer, const Batch& batch,
               std::byte* in_file) const;

  std::string name_;
  Functions functions_;
};

}  // namespace bdmpi::calls
