// The core functions of api/generator/table/memory.py.
#pragma once

#include <sys/types.h>

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls::core {

int mlock(const void* address, size_t bytes);
int munlock(const void* address, size_t bytes);
void mlockall(Call& call, int flags);
int munlockall();
void* sbmalloc(size_t bytes);
void* sbrealloc(void* address, size_t bytes);
void sbfree(void* address);
int sbload(void* address);
int sbunload(void* address);
int sbloadall();
int sbunloadall();
void sbdiscard(Call& call, void* address, ssize_t bytes);
void print_vm_info(Call& call, const char* label);

}  // namespace bdmpi::calls::core
