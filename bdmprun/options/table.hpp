// Every option, once: its spellings, its help and its effect.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "bdmprun/options/options.hpp"

namespace bdmpi {

// An option as it was typed.
struct Given {
  std::string name;  // With one dash.
  std::vector<std::string> values;
};

struct OptionSpec {
  std::string_view name;
  std::string_view alias;
  std::string_view values;  // A word for each value that it takes.
  std::string_view help;
  // Throws UsageError. It may rewrite the values into the form that masters are given.
  void (*apply)(Options&, Given&);
  bool places_masters = false;  // Only bdmpiexec can act on it.
};

std::span<const OptionSpec> option_table();

// The options that steered the original BDMPI's pager.
std::span<const std::string_view> needless_options();

}  // namespace bdmpi
