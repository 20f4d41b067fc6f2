#include "bench/replay/record.hpp"

#include <fstream>
#include <optional>
#include <sstream>

namespace bdmpi::replay {
namespace {

constexpr uint32_t kMostExtents = 4096 * kGiB / kExtentBytes;

std::optional<Look> parse_look(const std::string& line, size_t rank) {
  std::istringstream words(line);
  int64_t time = 0;
  int64_t clock = 0;
  if (!(words >> time >> clock)) return std::nullopt;
  Look look{rank, std::chrono::microseconds(time), std::chrono::microseconds(clock), {}};
  for (Look::Entry entry{}; !words.eof(); look.entries.push_back(entry)) {
    if (!(words >> entry.extent >> entry.births >> entry.seen.mapped >> entry.seen.referenced) ||
        entry.extent >= kMostExtents || entry.seen.mapped > heap::kExtentPages) {
      return std::nullopt;
    }
  }
  return look;
}

}  // namespace

Record read_record(const std::filesystem::path& folder) {
  Record record;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() != ".turns") continue;
    std::ifstream file(path);
    std::string line;
    if (!std::getline(file, line) || line != "bdmpi-turns 1")
      throw std::runtime_error(path.string() + " is not a record of turns in format 1");
    for (int number = 2; std::getline(file, line) && !file.eof(); ++number) {
      std::optional<Look> look = parse_look(line, record.ranks);
      if (!look) throw std::runtime_error(path.string() + ": line " + std::to_string(number) + " is damaged");
      for (const Look::Entry& entry : look->entries)
        record.extents = std::max<size_t>(record.extents, entry.extent + 1);
      record.looks.push_back(std::move(*look));
    }
    ++record.ranks;
  }
  if (record.looks.empty())
    throw std::runtime_error(folder.string() + " holds no turns of a job that was paged");
  std::ranges::stable_sort(record.looks, {}, &Look::time);
  return record;
}

}  // namespace bdmpi::replay
