#include "bdmprun/trace/naming.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "common/sys.hpp"
#include "launch/process/preload.hpp"
#include "launch/process/spawn.hpp"

namespace bdmpi::trace {
namespace {

constexpr Duration kPatience = std::chrono::seconds(3);

// False if the pipe was not closed in time.
bool read_all(int pipe, std::string& bytes) {
  const Instant deadline = Clock::now() + kPatience;
  std::array<char, 4096> piece{};
  while (true) {
    pollfd readable{pipe, POLLIN, 0};
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0 || poll(&readable, 1, static_cast<int>(left)) <= 0) return false;
    const ssize_t got = read(pipe, piece.data(), piece.size());
    if (got <= 0) return got == 0;
    bytes.append(piece.data(), static_cast<size_t>(got));
  }
}

}  // namespace

std::string symbol_records(const std::string& trace_file) try {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) sys::throw_errno("cannot create a pipe");
  const sys::Fd our_end(ends[0]);
  sys::Fd its_end(ends[1]);
  const std::array<std::string, 3> command{library_folder() + "/../bin/bdprof", "symbols", trace_file};
  const pid_t child = spawn({.command = command,
                             .environment = {},
                             .standard = {ends[1], ends[1], ends[1]},
                             .close_other_descriptors = true});
  its_end.reset();
  std::string records;
  const bool is_whole = read_all(our_end.get(), records);
  if (!is_whole) kill(child, SIGKILL);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0 || !is_whole)
    throw std::runtime_error("bdprof failed or took too long");
  return records;
} catch (const std::exception& error) {
  spdlog::info("the trace holds no symbols: {}", error.what());
  return {};
}

}  // namespace bdmpi::trace
