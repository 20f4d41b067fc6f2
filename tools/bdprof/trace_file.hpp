// Reads one node's trace file, as far as it is whole.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/trace/coding.hpp"

namespace bdprof {

template <class Record>
Record decode(bdmpi::trace::Decoder fields) {
  Record record;
  fields(record);
  return record;
}

// Returns false to stop. It may throw bdmpi::trace::Malformed, which counts as damage.
using RecordHandler = std::function<bool(uint64_t stream, uint64_t type, bdmpi::trace::Decoder fields)>;

// Returns what is wrong with the file, or nothing. Throws Error if it is of a later version, or if
// reading fails.
std::string read_records(const std::string& path, const RecordHandler& handle);

}  // namespace bdprof
