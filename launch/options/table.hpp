// Every option, once: its spellings, its help and its effect.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "launch/options/options.hpp"
#include "support/error.hpp"

namespace bdmpi {

// An option as it was typed.
struct Given {
  std::string name;  // With one dash.
  std::vector<std::string> values;

  // These throw UsageError.
  [[noreturn]] void reject(const std::string& wanted) const;
  int count(int least, int most, const std::string& or_else = "") const;
  const std::string& word() const;
};

struct OptionSpec {
  std::string_view names;   // With spaces between them.
  std::string_view values;  // A word for each value that it takes.
  std::string_view help;
  // Throws UsageError. It may rewrite the option into the form that masters are given.
  void (*apply)(Options&, Given&);
  bool places_masters = false;  // Only bdmpiexec can act on it.
};

std::span<const OptionSpec> own_options();

// Those that scripts pass to the launchers of MPICH and Open MPI.
std::span<const OptionSpec> other_launchers_options();

}  // namespace bdmpi
