#include "launch/process/cpus.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <map>
#include <string>

#include "common/sys.hpp"
#include "support/system_files.hpp"

namespace bdmpi {
namespace {

CpuMask allowed_cpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) sys::throw_errno("cannot read the allowed CPUs");
  return mask;
}

// The same for all CPUs of one part.
std::string part_of(size_t cpu, CpuPart part) {
  std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(cpu);
  if (part == CpuPart::kSocket) return read_file(folder + "/topology/physical_package_id");
  if (part == CpuPart::kCore) return read_file(folder + "/topology/thread_siblings_list");
  if (part == CpuPart::kThread) return folder;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (part == CpuPart::kNuma && entry.path().filename().string().starts_with("node"))
      return entry.path().filename();
  }
  return {};
}

}  // namespace

std::optional<CpuPart> parse_cpu_part(std::string_view name) {
  using enum CpuPart;
  static constexpr std::pair<std::string_view, CpuPart> kNames[] = {
      {"hwthread", kThread}, {"core", kCore},      {"l1cache", kCore},  {"l2cache", kCore},
      {"numa", kNuma},       {"l3cache", kSocket}, {"socket", kSocket}, {"package", kSocket},
      {"board", kHost},      {"node", kHost},      {"machine", kHost},  {"none", kHost}};
  for (const auto& [its_name, part] : kNames) {
    if (boost::iequals(name, its_name)) return part;
  }
  return {};
}

std::vector<CpuMask> allowed_cpus_by(CpuPart part) {
  const CpuMask allowed = allowed_cpus();
  std::vector<CpuMask> masks;
  std::map<std::string, size_t> places;
  for (size_t cpu = 0; cpu < 8 * sizeof allowed; ++cpu) {
    if (!CPU_ISSET_S(cpu, sizeof allowed, allowed.data())) continue;
    const auto [place, is_new] = places.emplace(part_of(cpu, part), masks.size());
    if (is_new) masks.emplace_back();
    CPU_SET_S(cpu, sizeof allowed, masks[place->second].data());
  }
  return masks;
}

CpuBinding::CpuBinding(const CpuMask& mask) : before_(allowed_cpus()) {
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) sys::throw_errno("cannot bind a rank to its CPUs");
}

CpuBinding::~CpuBinding() { sched_setaffinity(0, sizeof before_, before_.data()); }

}  // namespace bdmpi
