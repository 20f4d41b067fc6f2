// Reads a text file of vertex ids in parallel: each rank takes the lines that start in its range of bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Collective. Gives the first `columns` ids of each of this rank's lines, line after line. Fields are parted
// by spaces or tabs; further fields, blank lines, and lines that start with # or % are skipped. Anything else
// fails the job, naming the first bad line.
std::vector<uint64_t> read_ids(const std::string& path, int columns);
