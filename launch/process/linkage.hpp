// What a program's file says about the libraries that it was linked to.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bdmpi {

// The file that exec would run for `program`, or "" if there is none.
std::string find_program(const std::string& program);

// Those that it names itself, as in DT_NEEDED. Empty for a script, and for whatever else is not a well-formed
// 64-bit ELF file.
std::vector<std::string> libraries_of(const std::string& path);

// Whether it is an ELF file that runs without the loader, and so ignores LD_PRELOAD.
bool is_static(const std::string& path);

// Whether one of the texts is among its constants, which stripping leaves.
bool holds_any(const std::string& path, std::span<const std::string_view> texts);

}  // namespace bdmpi
