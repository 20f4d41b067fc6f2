// Carries bdmprun's arguments through Hydra, which gives ":" a meaning and holds only about 1,000 words.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bdmpi {

// A few printable words that stand for any number of arbitrary ones.
std::vector<std::string> pack_arguments(std::span<const std::string> arguments);

// Gives nothing unless the words came from `pack_arguments`.
std::optional<std::vector<std::string>> unpack_arguments(std::span<const std::string> words);

}  // namespace bdmpi
