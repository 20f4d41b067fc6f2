// What a program's file says about the libraries that it was linked to.
#pragma once

#include <string>
#include <vector>

namespace bdmpi {

// The file that exec would run for `program`, or "" if there is none.
std::string find_program(const std::string& program);

// Those that it names itself, as in DT_NEEDED. Empty for a script, and for whatever else is not a well-formed
// 64-bit ELF file.
std::vector<std::string> libraries_of(const std::string& path);

}  // namespace bdmpi
