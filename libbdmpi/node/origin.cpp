#include "libbdmpi/node/origin.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "common/preload.hpp"
#include "common/proc.hpp"

namespace bdmpi {
namespace {

int claimed_program = 0;

long number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

bool is_in_a_job() { return std::getenv(kRankVariable) != nullptr; }

// The variable by which a launcher says that it has started other processes beside this one, or null.
const char* sign_of_peers() {
  // Hydra and Flux, Open MPI, MVAPICH, and IBM's jsrun. A command that a rank runs inherits the first two
  // from the rank, but not the way to a launcher.
  const bool has_launcher =
      !is_in_a_job() || std::getenv("PMI_FD") != nullptr || std::getenv("PMIX_NAMESPACE") != nullptr;
  for (const char* name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "JSM_NAMESPACE_SIZE"}) {
    if (number_in(name) > 1 && has_launcher && std::getenv(kAllowanceVariable) == nullptr) return name;
  }
  // It inherits the others from whatever started its master.
  if (is_in_a_job()) return nullptr;
  // Only srun sets the first; a batch script has SLURM_NTASKS too. The rest give no size, but one process
  // that fails ends the job.
  if (number_in("SLURM_STEP_NUM_TASKS") > 1) return "SLURM_STEP_NUM_TASKS";
  for (const char* name : {"PMI_ID", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE"}) {
    if (number_in(name) > 0) return name;
  }
  // Hydra with -pmi-port.
  return number_in("MPI_LOCALNRANKS") > 1 ? "MPI_LOCALNRANKS" : nullptr;
}

bool maps_a_segment(pid_t process) {
  const std::string path = "/proc/" + std::to_string(process) + "/maps";
  const std::unique_ptr<FILE, int (*)(FILE*)> maps(std::fopen(path.c_str(), "re"), std::fclose);
  std::array<char, 256> line{};
  while (maps && std::fgets(line.data(), line.size(), maps.get()) != nullptr) {
    if (std::strstr(line.data(), "/memfd:bdmpi ") != nullptr) return true;
  }
  return false;
}

// Whether there is a master above this process, with no rank in between.
bool is_a_slave() {
  bool below_a_rank = false;
  for (pid_t process = getppid(); process > 0 && !below_a_rank;) {
    const proc::Text status("/proc/%d/status", process);
    const char* name = status.after("Name:");
    if (name != nullptr && std::string_view(name).starts_with("bdmprun\n")) return true;
    below_a_rank = maps_a_segment(process);
    process = static_cast<pid_t>(status.number("PPid:"));
  }
  return false;
}

}  // namespace

std::optional<Claim> claim_or_stand_alone() {
  if (std::optional<Claim> claim = claim_rank()) {
    claimed_program = static_cast<int>(number_in(kProgramVariable));
    // A command that the rank runs may use an MPI of its own.
    for (const char* name : kPmiVariables) unsetenv(name);
    return claim;
  }
  if (const char* sign = sign_of_peers()) {
    throw std::runtime_error(
        std::string("this program was built for BDMPI, but another launcher started it (") + sign + '=' +
        std::getenv(sign) + "), so each process would be a world of one; start it with bdmpiexec");
  }
  const bool lost_its_claim = is_in_a_job() ? std::getenv(kAllowanceVariable) != nullptr : is_a_slave();
  if (lost_its_claim) {
    throw std::runtime_error(std::string("a wrapper has removed ") + kClaimVariable +
                             " from the environment, so this rank would be a world of one; pass on the "
                             "variables that begin with BDMPI_");
  }
  return {};
}

int program_number() { return claimed_program; }

}  // namespace bdmpi
