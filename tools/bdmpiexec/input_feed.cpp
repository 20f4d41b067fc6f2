#include "tools/bdmpiexec/input_feed.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>
#include <thread>

#include "launch/io/descriptors.hpp"
#include "launch/io/records.hpp"
#include "support/transfer.hpp"

namespace bdmpi {

struct InputFeed::State {
  sys::Fd to_hydra;
  std::atomic<uint64_t> credit{0};
  std::atomic<bool> stopped{false};
  bool was_terminal = isatty(STDIN_FILENO) != 0;

  // Each channel is written by one thread.
  bool send(Channel channel, std::string_view text) const {
    const auto write_piece = [&](const std::string& piece) { return write_all(to_hydra.get(), piece) == 0; };
    return !stopped &&
           std::ranges::all_of(encode_record(static_cast<uint64_t>(channel), channel, text), write_piece);
  }

  // False at the end of the input.
  bool pass_some() {
    credit.wait(0);
    pollfd input{STDIN_FILENO, POLLIN, 0};
    poll(&input, 1, -1);
    if (stopped) return false;
    std::array<char, 32 * kKiB> buffer;
    const ssize_t got = read(STDIN_FILENO, buffer.data(), std::min<uint64_t>(buffer.size(), credit));
    if (got > 0) {
      credit -= static_cast<uint64_t>(got);
      return send(Channel::kInput, {buffer.data(), static_cast<size_t>(got)});
    }
    const int error = got < 0 ? errno : 0;
    if (error == EAGAIN || error == EINTR) return true;
    if (error == EIO && isatty(STDIN_FILENO) != 0) {
      // A terminal refuses a job in the background, which may yet be brought forward.
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      return true;
    }
    // Neither a terminal that has hung up, nor the write-only file that nohup puts in its place, has input.
    if (error == 0 || error == EBADF || (error == EIO && was_terminal)) {
      send(Channel::kInputEnd, "yes");
    } else {
      send(Channel::kInputError, "cannot read stdin: " + std::generic_category().message(error));
    }
    return false;
  }
};

InputFeed::InputFeed(sys::Fd to_hydra) : state_(std::make_shared<State>()) {
  state_->to_hydra = std::move(to_hydra);
  start_background_thread([state = state_] {
    while (state->pass_some()) {
    }
  });
}

void InputFeed::allow(uint64_t bytes) const {
  state_->credit += bytes;
  state_->credit.notify_one();
}

void InputFeed::relay(const Signals::Arrival& arrival) const {
  state_->send(Channel::kSignal, std::to_string(arrival.packed()));
}

void InputFeed::stop() const { state_->stopped = true; }

}  // namespace bdmpi
