#include "launch/process/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>

#include "common/handshake.hpp"
#include "common/preload.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

constexpr auto kManagersPrefixes = std::to_array<std::string_view>(
    {"PMI_", "PMIX_", "HYDI_", "OMPI_COMM_WORLD_",
     "MPI_LOCALNRANKS=", "MPI_LOCALRANKID=", "MPIR_CVAR_CH3_INTERFACE_HOSTNAME="});

}  // namespace

std::optional<int> managed_rank() {
  for (const char* name : {"PMI_RANK", "PMI_ID", "PMIX_RANK"}) {
    const char* value = std::getenv(name);
    if (value != nullptr) return static_cast<int>(parse<uint64_t>(value).value_or(0));
  }
  return {};
}

std::vector<std::string> users_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::none_of(kManagersPrefixes.begin(), kManagersPrefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); })) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

void forget_outer_job() {
  if (std::getenv(kRankVariable) == nullptr) return;
  for (const auto& each : kPlaceVariables) {
    if (std::string_view(each.name).starts_with("OMPI_") || std::getenv("PMI_FD") == nullptr)
      unsetenv(each.name);
  }
  if (std::getenv(kClaimVariable) == nullptr || std::getenv("PMI_RANK") != nullptr) return;
  for (const char* name : kPmiVariables) unsetenv(name);
}

std::string value_of_variable(const std::vector<std::string>& environment, const std::string& name) {
  const std::string prefix = name + '=';
  const auto found =
      std::ranges::find_if(environment, [&](const auto& each) { return each.starts_with(prefix); });
  return found == environment.end() ? "" : found->substr(prefix.size());
}

void unset_variable(std::vector<std::string>& environment, const std::string& name) {
  const std::string prefix = name + '=';
  std::erase_if(environment, [&](const std::string& entry) { return entry.starts_with(prefix); });
}

void set_variable(std::vector<std::string>& environment, const std::string& name, const std::string& value) {
  unset_variable(environment, name);
  environment.push_back(name + '=' + value);
}

}  // namespace bdmpi
