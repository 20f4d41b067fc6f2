#include "bdmprun/link/ucx_settings.hpp"

#include <cstdlib>
#include <filesystem>
#include <utility>

namespace bdmpi {
namespace {

// A rendezvous waits for an answer, which queues behind the peer's own data: two masters that send at once
// would take turns on the link. Credit already bounds what is in flight.
constexpr std::pair<const char*, const char*> kOverTcp[] = {{"UCX_RNDV_THRESH", "inf"},
                                                            {"UCX_TCP_TX_SEG_SIZE", "64k"}};

// Without a rendezvous, this is the size of the pieces in which UCX sends a large message over TCP. All
// masters must agree on it, so it is set whatever this host's transport is. The largest default chunk takes
// two: more pieces cost system calls, and a single one falls out of the processor's cache.
constexpr const char* kSegmentSize = "UCX_TCP_RX_SEG_SIZE";

bool has_rdma_device() {
  std::error_code absent;
  return !std::filesystem::is_empty("/sys/class/infiniband", absent) && !absent;
}

}  // namespace

bool talks_over_tcp(std::string_view transports, bool spans_hosts, bool has_rdma) {
  if (transports == "tcp" || transports == "tcp,self" || transports == "self,tcp") return true;
  return (transports.empty() || transports == "all") && spans_hosts && !has_rdma;
}

UcxSettings::UcxSettings(bool spans_hosts) {
  const auto add = [&](const char* name, const char* value) {
    if (std::getenv(name) == nullptr && setenv(name, value, 0) == 0) added_.push_back(name);
  };
  // Where Open MPI is installed, hwloc's search for GPUs would load OpenCL and LLVM: 14 MiB of each budget.
  add("HWLOC_PLUGINS_PATH", "");
  // Whoever has sized the segments has tuned UCX, and ours might not fit them.
  if (std::getenv(kSegmentSize) != nullptr) return;
  add(kSegmentSize, "520k");
  const char* transports = std::getenv("UCX_TLS");
  if (!talks_over_tcp(transports != nullptr ? transports : "", spans_hosts, has_rdma_device())) return;
  for (const auto& [name, value] : kOverTcp) add(name, value);
}

UcxSettings::~UcxSettings() {
  for (const char* name : added_) unsetenv(name);
}

}  // namespace bdmpi
