#include "bdmprun/job/lookout.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "launch/process/descendants.hpp"
#include "launch/process/linkage.hpp"
#include "support/file_name.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLookEvery = 5ms;
constexpr Duration kRestForEachProcess = 1ms;  // Bounds the master's share of a core.
constexpr size_t kNameLength = 15;             // What the kernel keeps of a program's name.

// From the MPI_Init of MPICH and its relatives, and of Open MPI.
constexpr auto kMarksOfMpi =
    std::to_array<std::string_view>({"MPIR_CVAR_BCAST_SHORT_MSG_SIZE", "mpi_init: invoked multiple times"});

std::string folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

std::string program_of(pid_t process) {
  std::error_code gone;
  return std::filesystem::read_symlink(folder_of(process) + "/exe", gone);
}

// Each text ends in a library's name. With libbdmpi, the libraries that have MPICH's names are its own.
template <class Texts>
bool name_other_mpi(const Texts& libraries) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(libraries,
                               [&](std::string_view each) { return file_name(each).starts_with(name); });
  };
  return !has("libbdmpi.so") && (has("libmpich.so") || has("libmpi.so") || has("libmpi_"));
}

// It has the trap, or a process manager of its own, or is only being listed by ldd.
bool is_accounted_for(pid_t process) {
  const std::string text = read_file(folder_of(process) + "/environ");
  return std::ranges::any_of(split(text, {"\0", 1}), [](std::string_view entry) {
    return entry.starts_with("PMI_PORT=") || entry.starts_with("PMI_FD=") ||
           entry.starts_with("LD_TRACE_LOADED_OBJECTS=");
  });
}

}  // namespace

void Lookout::watch(pid_t slave, Start start) {
  if (slaves_.empty()) next_look_ = Clock::now() + kLookEvery;
  slaves_[slave] = std::move(start);
}

void Lookout::ended(pid_t process) {
  const auto entry = slaves_.extract(process);
  if (entry.empty()) return;
  const Start& start = entry.mapped();
  const auto path_of = [&](const std::string& word) {
    const bool is_path = word.find('/') != std::string::npos;
    return find_program(is_path ? (std::filesystem::path(start.folder) / word).string() : word);
  };
  if (start.is_preloaded && !is_static(path_of(start.command.front()))) return;
  const std::string name = read_file(folder_of(process) + "/comm");
  for (const std::string& word : std::span(start.command).subspan(1)) {
    if (std::string(file_name(word).substr(0, kNameLength)) + '\n' != name) continue;
    const std::string path = path_of(word);
    if (name_other_mpi(libraries_of(path)) || has_mpi_built_in(path)) return caught_(start.local, path);
  }
}

std::optional<Duration> Lookout::step(Instant now) {
  if (slaves_.empty()) return {};
  if (now < next_look_) return next_look_ - now;
  Duration rest{};
  for (const auto& [slave, start] : slaves_) {
    for (std::vector family{slave}; !family.empty(); rest += kRestForEachProcess) {
      const pid_t member = family.back();
      family.pop_back();
      if (const std::optional<std::string> program = program_with_other_mpi(member)) {
        caught_(start.local, *program);
        slaves_.clear();
        return Duration::zero();
      }
      std::ranges::copy(children_of(member), std::back_inserter(family));
    }
  }
  next_look_ = now + std::max(kLookEvery, rest);
  return next_look_ - now;
}

std::optional<std::string> Lookout::program_with_other_mpi(pid_t process) {
  if (is_accounted_for(process)) return {};
  std::string program = program_of(process);
  // The master of a job within this one is linked to MPICH.
  if (program.empty() || file_name(program) == "bdmprun") return {};
  const std::string maps = read_file(folder_of(process) + "/maps");
  if (!name_other_mpi(split(maps, "\n")) && !has_mpi_built_in(folder_of(process) + "/exe")) return {};
  // It may have been in the middle of an exec, when the environment reads as empty.
  if (is_accounted_for(process) || program_of(process) != program) return {};
  return program;
}

bool Lookout::has_mpi_built_in(const std::string& path) {
  // The process may become another program meanwhile, so the file is held.
  const sys::Fd file(open(path.c_str(), O_PATH | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return false;
  const auto [entry, is_new] = searched_.try_emplace({status.st_dev, status.st_ino});
  if (is_new) entry->second = holds_any("/proc/self/fd/" + std::to_string(file.get()), kMarksOfMpi);
  return entry->second;
}

}  // namespace bdmpi
