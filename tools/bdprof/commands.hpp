// What bdprof makes of a trace.
#pragma once

#include <sys/types.h>

#include <bitset>
#include <cstdint>
#include <string>

#include "support/error.hpp"
#include "tools/bdprof/output.hpp"
#include "tools/bdprof/trace.hpp"

namespace bdprof {

struct PairQuery {
  enum class Unit : uint8_t { kRank, kHost, kRack } unit = Unit::kRank;
  std::bitset<bdmpi::trace::kTrafficKinds> kinds = 0b0111;  // Vertex messages travel inside the others.
  uint64_t first_step = 0;
  uint64_t last_step = UINT64_MAX;
};

void write_summary(const Trace& trace, Output& out);
void write_pairs(const Trace& trace, const PairQuery& query, Output& out);
void write_paths(const Trace& trace, size_t most_pairs, Output& out);
void write_waits(const Trace& trace, size_t most, Output& out);
void write_memory(const Trace& trace, size_t most, Output& out);
void write_diff(const Trace& before, const Trace& after, size_t most, Output& out);
void write_report(const Trace& trace, const Trace* before, Output& out);  // `before` may be null.

// For a master: the records that name the addresses in its file.
void write_symbol_records(const std::string& file, Output& out);

// On a terminal it goes on until the jobs have ended, unless `once` is set.
void show_top(std::optional<pid_t> process, bool once);

void export_csv(const Trace& trace, Output& out);
void export_perfetto(const Trace& trace, Output& out);
void export_sqlite(const Trace& trace, const std::string& path);
#ifdef BDMPI_HAS_OTF2
void export_otf2(const Trace& trace, const std::string& folder);
#else
inline void export_otf2(const Trace&, const std::string&) {
  throw Error("this bdprof was built without the OTF2 library; choose another format");
}
#endif

// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(const std::string& text);

}  // namespace bdprof
