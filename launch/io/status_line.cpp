#include "launch/io/status_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

namespace bdmpi {
namespace {

constexpr Duration kWholeLineEvery = std::chrono::seconds(10);
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

std::string StatusLine::draw(std::string_view text, bool only_on_terminal) {
  if (is_stderr_open_) return {};
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) {
    if (only_on_terminal || Clock::now() < next_whole_line_) return {};
    next_whole_line_ = Clock::now() + kWholeLineEvery;
    return "bdmprun: " + std::string(text) + '\n';
  }
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if ((foreground >= 0 && foreground != getpgrp()) || (is_stdout_open_ && isatty(STDOUT_FILENO) != 0))
    return {};
  is_shown_ = true;
  return kEraseLine + std::string(text.substr(0, terminal.ws_col == 0 ? text.size() : terminal.ws_col - 1U));
}

std::string StatusLine::erase() { return std::exchange(is_shown_, false) ? kEraseLine : ""; }

void StatusLine::note_output(int fd, std::string_view text) {
  (fd == STDERR_FILENO ? is_stderr_open_ : is_stdout_open_) = !text.ends_with('\n');
}

}  // namespace bdmpi
