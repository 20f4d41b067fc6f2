// What a program's file says about the MPI that it was linked to.
#pragma once

#include <string>
#include <vector>

namespace bdmpi {

struct Linkage {
  std::vector<std::string> libraries;  // Those that it names itself, as in DT_NEEDED.
  bool has_own_mpich = false;          // MPICH is linked in statically.
};

// The file that exec would run for `program`, or "" if there is none.
std::string find_program(const std::string& program);

// Empty for a script, and for whatever else is not a well-formed 64-bit ELF file.
Linkage read_linkage(const std::string& path);

}  // namespace bdmpi
