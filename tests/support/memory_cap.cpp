#include "tests/support/memory_cap.hpp"

#include <sys/sysinfo.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "common/sys.hpp"
#include "tests/support/files.hpp"

namespace bdmpi::test {
namespace {

using std::filesystem::exists;

// The path that follows `key` in a line of /proc/self/cgroup.
std::optional<std::string> own_cgroup(const std::string& key) {
  for (const std::string& line : lines(read_file("/proc/self/cgroup"))) {
    if (const size_t at = line.find(key); at != std::string::npos) return line.substr(at + key.size());
  }
  return std::nullopt;
}

bool machine_has_swap() {
  struct sysinfo info {};
  return sysinfo(&info) != 0 || info.totalswap > 0;
}

}  // namespace

MemoryCap::MemoryCap(uint64_t bytes) {
  try {
    create(bytes);
  } catch (const std::runtime_error& error) {
    problem_ = error.what();
  }
}

void MemoryCap::create(uint64_t bytes) {
  const std::optional<std::string> v1_path = own_cgroup(":memory:");
  v1_ = v1_path.has_value();
  std::string parent =
      v1_ ? "/sys/fs/cgroup/memory" + *v1_path : "/sys/fs/cgroup" + own_cgroup("0::").value_or("");
  if (const char* chosen = std::getenv("BDMPI_TEST_CGROUP")) parent = chosen;
  if (!exists(parent + "/cgroup.procs")) throw std::runtime_error(parent + " is not a cgroup");

  std::string name = parent + "/bdmpi-test.XXXXXX";
  if (mkdtemp(name.data()) == nullptr) sys::throw_errno("cannot create a cgroup in " + parent);
  folder_ = name;

  const std::string limit = folder_ + (v1_ ? "/memory.limit_in_bytes" : "/memory.max");
  if (!exists(limit)) throw std::runtime_error(parent + " does not give its children the memory controller");
  write_file(limit, std::to_string(bytes));

  // Version 1 limits memory and swap together; version 2 limits swap alone.
  const std::string swap_limit = folder_ + (v1_ ? "/memory.memsw.limit_in_bytes" : "/memory.swap.max");
  if (exists(swap_limit)) {
    write_file(swap_limit, std::to_string(v1_ ? bytes : 0));
  } else if (machine_has_swap()) {
    throw std::runtime_error("this machine has swap, and its cgroups cannot limit it");
  }
}

MemoryCap::~MemoryCap() {
  if (folder_.empty()) return;
  for (int attempt = 0; attempt < 500 && rmdir(folder_.c_str()) != 0; ++attempt) {
    std::ifstream members(folder_ + "/cgroup.procs");
    for (pid_t pid = 0; members >> pid && pid > 0;) kill(pid, SIGKILL);
    usleep(10'000);
  }
}

std::optional<uint64_t> MemoryCap::peak_bytes() const {
  const std::string file = folder_ + (v1_ ? "/memory.max_usage_in_bytes" : "/memory.peak");
  if (!exists(file)) return std::nullopt;
  return std::stoull(read_file(file));
}

uint64_t MemoryCap::oom_kills() const {
  const std::string file = folder_ + (v1_ ? "/memory.oom_control" : "/memory.events");
  const std::string key = "oom_kill ";
  for (const std::string& line : lines(read_file(file))) {
    if (line.starts_with(key)) return std::stoull(line.substr(key.size()));
  }
  throw std::runtime_error(file + " does not count kills");
}

}  // namespace bdmpi::test
