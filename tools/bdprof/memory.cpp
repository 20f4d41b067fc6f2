#include "tools/bdprof/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "common/turn_plan.hpp"
#include "support/file_name.hpp"
#include "support/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

using bdmpi::trace::MemoryUse;

constexpr const char* kUnknown = "memory of unknown origin";
constexpr uint64_t kSamplesOfAnExtent = 16;
constexpr double kMostOfTheTraffic = 0.8;
constexpr double kLeastTraffic = 4 * bdmpi::kMiB;

class SiteSums {
 public:
  SiteSums(const Trace& trace, const Places& places) : places_(places), symbols_(trace.symbols) {}

  void add(int rank, const MemoryUse& use) {
    if (const uint32_t place = places_.of(rank, use.site); place != 0) {
      Entry& entry = add_traffic(places_.text(place), use, 1);
      entry.sizes[{rank, use.site}] = use.size;
      entry.can_be_freed = true;
    } else if (const ModuleFile* module = places_.module(rank, use.place.module)) {
      add_static(rank, *module, use);
    } else if (use.kind.empty()) {
      add_traffic(kUnknown, use, 1);
    } else {
      add_traffic(use.kind == "its stack" ? "the main thread's stack" : use.kind, use, 1).sizes[{rank, 0}] +=
          use.size;
    }
  }

  std::vector<MemorySite> sites() const {
    std::vector<MemorySite> all;
    for (const auto& [name, entry] : entries_) {
      MemorySite& site = all.emplace_back(name, 0, 0, entry.read, entry.written, entry.can_be_freed);
      for (int last = -1; const auto& [key, size] : entry.sizes) {
        site.ranks += std::exchange(last, key.first) != key.first ? 1 : 0;
        site.size += static_cast<double>(size);
      }
    }
    return all;
  }

 private:
  struct Entry {
    double read = 0;
    double written = 0;
    bool can_be_freed = false;
    std::map<std::pair<int, uint64_t>, uint64_t> sizes;  // By rank and site.
  };

  Entry& add_traffic(const std::string& name, const MemoryUse& use, double share) {
    Entry& entry = entries_[name];
    entry.read += share * static_cast<double>(use.read);
    entry.written += share * static_cast<double>(use.written);
    return entry;
  }

  void add_static(int rank, const ModuleFile& module, const MemoryUse& use) {
    constexpr uint64_t kStep = bdmpi::kExtentBytes / kSamplesOfAnExtent;
    const auto [known, is_new] = variables_.try_emplace({&module, use.place.offset});
    for (uint64_t at = 0; is_new && at < bdmpi::kExtentBytes; at += kStep)
      known->second.push_back(symbols_.variable_at(module, use.place.offset + at));
    const std::string file(bdmpi::file_name(module.path));
    for (const std::optional<Variable>& variable : known->second) {
      const std::string name =
          variable ? "static " + variable->name + " in " + file : "static data in " + file;
      uint64_t& size = add_traffic(name, use, 1.0 / kSamplesOfAnExtent).sizes[{rank, 0}];
      size = variable ? variable->size : size + use.size / kSamplesOfAnExtent;
    }
  }

  const Places& places_;
  Symbols symbols_;
  std::map<std::pair<const ModuleFile*, uint64_t>, std::vector<std::optional<Variable>>> variables_;
  std::map<std::string, Entry> entries_;
};

// The ranks' figures are estimates, and the kernel's total is a bound on them.
void scale_down(std::vector<MemorySite>& sites, double MemorySite::*field, double most) {
  double sum = 0;
  for (const MemorySite& site : sites) sum += site.*field;
  for (MemorySite& site : sites) site.*field *= sum > most ? most / sum : 1;
}

std::string share_text(double part, double whole) {
  return whole == 0 ? "" : fmt::format(" ({:.0f}%)", 100 * part / whole);
}

}  // namespace

// The size is a peak, so what stays in use may be less, and move more often.
std::string MemorySite::advice() const {
  if (size == 0 || lacks_traffic || read + written < kLeastTraffic) return {};
  const std::string reads = rounded(read / size);
  const std::string writes = rounded(written / size);
  const char* free_it = can_be_freed ? "free it" : "allocate it instead, and free it";
  if (written > size / 2 && read < written / 4) {
    return fmt::format(
        "It is written out but hardly read back. If it is no longer needed, {} before the rank next waits.",
        free_it);
  }
  if (written >= 1.5 * size && written >= read / 4) {
    return fmt::format(
        "It is written {} times over and read {} times. If it is a work array, {} before the rank waits, so "
        "that it is not saved. Otherwise change it in fewer passes, or keep what changes apart from what "
        "does not.",
        writes, reads, free_it);
  }
  if (read >= 1.5 * size) {
    return fmt::format(
        "It is read {} times over and seldom changed. Make it smaller or do more in each pass over it; at "
        "most {} more "
        "memory would hold it.",
        reads, bytes_text(size));
  }
  return std::max(read, written) < size / 2 ? "" : "It goes to disk about once.";
}

MemoryUses::MemoryUses(const Trace& trace, const Places& places) {
  SiteSums sums(trace, places);
  trace.read({.sample =
                  [&](int, const bdmpi::trace::NodeSample& sample) {
                    disk_read += static_cast<double>(sample.read);
                    disk_written += static_cast<double>(sample.written);
                  },
              .memory_use = [&](int rank, const MemoryUse& use) { sums.add(rank, use); }});
  sites = sums.sites();
  scale_down(sites, &MemorySite::read, disk_read);
  scale_down(sites, &MemorySite::written, disk_written);
  std::ranges::stable_sort(sites, std::greater(), [](const MemorySite& site) {
    return std::pair(site.read + site.written, site.size);
  });
  for (const MemorySite& site : sites) {
    if (site.name == kUnknown) continue;
    assigned_read += site.read;
    assigned_written += site.written;
  }
  if (trace.is_of_whole_job() ||
      assigned_read + assigned_written >= kMostOfTheTraffic * (disk_read + disk_written))
    return;
  for (MemorySite& site : sites) site.lacks_traffic = true;
}

void write_memory(const Trace& trace, size_t most, Output& out) {
  constexpr const char* kRow = "{:>11}{:>11}{:>11}{:>7}  {}\n";
  const MemoryUses uses(trace, Places(trace));
  if (uses.sites.empty() && !trace.is_of_whole_job()) {
    out << "The job did not finish, and its ranks had reported no memory yet.\n";
    return;
  }
  if (uses.sites.empty()) {
    out << "This trace names no memory. The job had little or used an allocator of its own, or the trace is "
           "of format version 1.\n";
    return;
  }
  out << fmt::format("The disks read {} and wrote {}. The sites below account for {}{} and {}{}.\n",
                     bytes_text(uses.disk_read), bytes_text(uses.disk_written),
                     bytes_text(uses.assigned_read), share_text(uses.assigned_read, uses.disk_read),
                     bytes_text(uses.assigned_written), share_text(uses.assigned_written, uses.disk_written));
  out << (trace.is_of_whole_job() ? "Any rest is mostly spilled messages and the program's own files.\n\n"
                                  : "The job did not finish, so after a rank's last MPI call only its "
                                    "largest allocations have a site.\n\n")
      << fmt::format(kRow, "size", "read", "written", "ranks", "site");
  for (const MemorySite& site : std::span(uses.sites).first(std::min(most, uses.sites.size()))) {
    out << fmt::format(kRow, site.size == 0 ? "-" : bytes_text(site.size), bytes_text(site.read),
                       bytes_text(site.written), site.ranks == 0 ? "-" : std::to_string(site.ranks),
                       printable(site.name))
        << paragraph(site.advice(), 6);
  }
  if (uses.sites.size() > most)
    out << "and " << counted(uses.sites.size() - most, "more site") << "; see --top\n";
}

}  // namespace bdprof
