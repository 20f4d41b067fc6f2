// The progress line on stderr, which gives way to all other output.
#pragma once

#include <string>
#include <string_view>

#include "support/units.hpp"

namespace bdmpi {

// It only says what to write. On a terminal the line is redrawn in place; elsewhere a whole line is added now
// and then.
class StatusLine {
 public:
  std::string draw(std::string_view text, bool only_on_terminal);
  std::string erase();

  // Notes other output, before which the line must be erased if that goes to the terminal too.
  void note_output(int fd, std::string_view text);

 private:
  bool is_shown_ = false;
  bool is_stdout_open_ = false;  // The program has left a line unfinished there.
  bool is_stderr_open_ = false;
  Instant next_whole_line_;
};

}  // namespace bdmpi
