// The extensions through which a program steers its paged heap.
#include "libbdmpi/mpi/calls/memory.hpp"

#include <sys/mman.h>

#include <cstdio>

#include "libbdmpi/heap/hints.hpp"

namespace bdmpi::calls::core {

int mlock(const void* address, size_t bytes) {
  heap::lock(address, bytes);
  return MPI_SUCCESS;
}

int munlock(const void* address, size_t bytes) {
  heap::unlock(address, bytes);
  return MPI_SUCCESS;
}

void mlockall(Call& /*call*/, int flags) {
  if ((flags & (MCL_CURRENT | MCL_FUTURE)) == 0) {
    mpi::fail(MPI_ERR_ARG, "flags is ", flags, ", which has neither MCL_CURRENT nor MCL_FUTURE");
  }
  heap::lock_all((flags & MCL_CURRENT) != 0, (flags & MCL_FUTURE) != 0);
}

int munlockall() {
  heap::unlock_all();
  return MPI_SUCCESS;
}

void* sbmalloc(size_t bytes) { return heap::named_allocate(bytes); }
void* sbrealloc(void* address, size_t bytes) { return heap::named_reallocate(address, bytes); }
void sbfree(void* address) { heap::named_free(address); }

int sbload(void* address) {
  const std::span<std::byte> allocation = heap::allocation_at(address);
  heap::load(allocation.data(), allocation.size());
  return MPI_SUCCESS;
}

int sbunload(void* address) {
  const std::span<std::byte> allocation = heap::allocation_at(address);
  heap::unload(allocation.data(), allocation.size());
  return MPI_SUCCESS;
}

int sbloadall() {
  heap::load_all();
  return MPI_SUCCESS;
}

int sbunloadall() {
  heap::unload_all();
  return MPI_SUCCESS;
}

void sbdiscard(Call& /*call*/, void* address, ssize_t bytes) {
  if (bytes < -1) mpi::fail(MPI_ERR_ARG, "size is ", bytes, ", which is neither a size nor -1");
  const std::span<std::byte> range =
      bytes == -1 ? heap::allocation_at(address)
                  : std::span(static_cast<std::byte*>(address), static_cast<size_t>(bytes));
  heap::discard(range.data(), range.size());
}

void print_vm_info(Call& call, const char* label) {
  const heap::Usage usage = heap::usage();
  const std::string line =
      mpi::text("rank ", call.runtime().client.rank(), ": ", label, ": resident ",
                format_bytes(usage.resident), ", anonymous heap ", format_bytes(usage.anonymous_mapped),
                ", heap in the scratch file ", format_bytes(usage.file_mapped), "\n");
  std::fputs(line.c_str(), stdout);
}

}  // namespace bdmpi::calls::core
