// Figures and users' text, as bdprof prints them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bdprof {

std::string time_text(double nanoseconds);  // "1.25 s", "310 us"
std::string bytes_text(double bytes);

// "rank 3", "ranks 0-3, 8" or, past a few runs, "ranks 0, 2, 4, 6, 8 and 27 more". They must ascend.
std::string ranks_text(const std::vector<int>& ranks);

// For a terminal: control characters become '?', but for line feeds if they are to be kept.
std::string printable(std::string_view text, bool keep_lines = false);

// Printable, with each line indented, and long ones broken between words.
std::string paragraph(const std::string& text, size_t indent = 3);

// Quoted if need be. Text that a spreadsheet would take for a formula gets a leading apostrophe.
std::string csv_field(std::string_view text);

}  // namespace bdprof
