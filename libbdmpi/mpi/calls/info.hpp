// Info objects by handle, and the core functions of api/generator/table/info.py. They need no Init and no
// lock.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"
#include "libbdmpi/mpi/info.hpp"

namespace bdmpi::calls {

using mpi::Info;

MPI_Info hand_out(Info info);

// An Info that no other thread uses meanwhile.
struct HeldInfo {
  Info* operator->() const { return info; }

  std::unique_lock<std::mutex> lock;
  Info* info;
};

namespace check {

HeldInfo info(Call& call, Handle handle);
Info hints(Call& call, Handle handle);  // A copy, which is empty for MPI_INFO_NULL.
std::string_view info_key(Call& call, Arg<const char*> key);

}  // namespace check

namespace core {

void info_create(Call& call, MPI_Info* made);
void info_create_env(Call& call, int count, char** arguments, MPI_Info* made);
void info_dup(Call& call, HeldInfo& info, MPI_Info* made);
void info_free(Call& call, MPI_Info* handle);
void info_set(Call& call, const HeldInfo& info, std::string_view key, const char* value);
void info_delete(Call& call, const HeldInfo& info, std::string_view key);
void info_get(Call& call, const HeldInfo& info, std::string_view key, int64_t length, char* value, int* flag);
void info_get_string(Call& call, const HeldInfo& info, std::string_view key, int* capacity, char* value,
                     int* flag);
void info_get_valuelen(Call& call, const HeldInfo& info, std::string_view key, int* length, int* flag);
void info_get_nkeys(Call& call, const HeldInfo& info, int* count);
void info_get_nthkey(Call& call, const HeldInfo& info, int index, char* key);

void alloc_mem(Call& call, int64_t bytes, const Info& hints, void* address);
void free_mem(Call& call, void* address);

}  // namespace core
}  // namespace bdmpi::calls
