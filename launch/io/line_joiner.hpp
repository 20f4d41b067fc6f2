// Joins the prefixed output of several masters, so that each line holds the text of one rank. No I/O.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "launch/options/options.hpp"

namespace bdmpi {

// One for each stream. A line that a master has left open is ended when another master writes, and its rest
// gets the prefix again.
class LineJoiner {
 public:
  explicit LineJoiner(LinePrefix prefix) : prefix_(prefix) {}

  // Returns what to write. `text` is the next part of what that master's LineRelay wrote.
  std::string join(uint64_t master, std::string_view text);

 private:
  LinePrefix prefix_;
  std::optional<uint64_t> open_;                          // The master whose line the stream is in.
  std::unordered_map<uint64_t, std::string> unfinished_;  // By master: the prefix of the line that it is in.
};

}  // namespace bdmpi
