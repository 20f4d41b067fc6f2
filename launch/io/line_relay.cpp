#include "launch/io/line_relay.hpp"

#include <sys/epoll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "launch/io/descriptors.hpp"

namespace bdmpi {
namespace {

// Long enough for a busy rank to finish its line, short enough for a prompt.
constexpr Duration kPatience = std::chrono::milliseconds(200);
constexpr size_t kMaxHeldBytes = 2 * kMiB;  // Over all ranks.
constexpr size_t kReadBytes = 64 * kKiB;

}  // namespace

LineRelay::LineRelay(EventLoop& loop, Output output, LinePrefix prefix)
    : loop_(loop), output_(std::move(output)), prefix_(prefix) {}

sys::Fd LineRelay::open(int rank, Channel channel) {
  Pipe pipe;
  set_nonblocking(pipe.read);
  const Key key{rank, channel};
  Source& source = sources_[key];
  source.pipe = std::move(pipe.read);
  source.watch = pipes_.watch(source.pipe.get(), EPOLLIN, [this, key] {
    if (output_.has_room()) read(key);
  });
  return std::move(pipe.write);
}

std::optional<Duration> LineRelay::step() {
  while (output_.has_room()) {
    if (!pipes_watch_) {
      pipes_watch_ = loop_.watch(pipes_.fd(), EPOLLIN, [this] { pipes_.wait(Duration::zero()); });
    }
    if (reminders_.empty()) return {};
    const auto [due, key] = reminders_.front();
    const auto still_held = [&, due = due, key = key] {
      const auto found = sources_.find(key);
      return found != sources_.end() && !found->second.held.empty() && found->second.due == due;
    };
    if (still_held()) {
      const Duration left = due - Clock::now();
      if (left > Duration::zero()) return left;
      // The rest of the line may be waiting in the pipe, if it was we who were slow.
      if (read(key) && still_held() && sources_.at(key).held.size() >= kPageBytes) {
        sources_.at(key).due = Clock::now() + kPatience;
        reminders_.push_back({sources_.at(key).due, key});
      }
      if (still_held()) release(key, sources_.at(key).held.size());
    }
    reminders_.pop_front();
  }
  pipes_watch_.reset();
  return {};
}

bool LineRelay::drain() {
  while (!sources_.empty()) {
    if (!output_.has_room()) return false;
    const Key key = sources_.begin()->first;
    if (!read(key) && sources_.contains(key)) close(key);
  }
  return true;
}

bool LineRelay::read(Key key) {
  Source& source = sources_.at(key);
  std::array<char, kReadBytes> buffer;
  const ssize_t got = ::read(source.pipe.get(), buffer.data(), buffer.size());
  if (got <= 0) {
    const int error = got < 0 ? errno : 0;
    if (error == EAGAIN) return false;
    close(key);
    if (error == 0) return false;
    throw std::system_error(error, std::generic_category(),
                            "cannot read the output of rank " + std::to_string(key.first));
  }
  const std::string_view fresh(buffer.data(), static_cast<size_t>(got));
  const size_t old_bytes = source.held.size();
  source.held += fresh;
  held_bytes_ += fresh.size();

  const size_t last_newline = fresh.rfind('\n');
  if (last_newline != std::string_view::npos) release(key, old_bytes + last_newline + 1);
  if (held_bytes_ > kMaxHeldBytes) release(key, source.held.size());
  if (!source.held.empty() && source.held.size() <= fresh.size()) {
    source.due = Clock::now() + kPatience;
    reminders_.push_back({source.due, key});
  }
  return true;
}

void LineRelay::release(Key key, size_t bytes) {
  std::string& held = sources_.at(key).held;
  const std::string_view text(held.data(), bytes);
  if (prefix_ != LinePrefix::kNone) {
    output_.write(key.second, with_prefixes(key, text));
  } else {
    output_.write(key.second, text);
  }
  held.erase(0, bytes);
  held.shrink_to_fit();
  held_bytes_ -= bytes;
}

void LineRelay::close(Key key) {
  release(key, sources_.at(key).held.size());
  if (open_line_.at(static_cast<size_t>(key.second)) == key.first) {
    output_.write(key.second, with_prefixes(key, "\n"));
  }
  sources_.erase(key);
}

std::string LineRelay::with_prefixes(Key key, std::string_view text) {
  const auto [rank, channel] = key;
  std::optional<int>& open_line = open_line_.at(static_cast<size_t>(channel));
  const std::string prefix =
      prefix_ == LinePrefix::kRank
          ? '[' + std::to_string(rank) + "] "
          : "[1," + std::to_string(rank) + (channel == Channel::kStdout ? "]<stdout>:" : "]<stderr>:");
  std::string result;
  while (!text.empty()) {
    if (open_line != rank) result.append(open_line ? "\n" : "").append(prefix);
    const size_t newline = text.find('\n');
    const bool ends = newline != std::string_view::npos;
    const std::string_view line = ends ? text.substr(0, newline + 1) : text;
    result += line;
    text.remove_prefix(line.size());
    open_line = ends ? std::nullopt : std::optional(rank);
  }
  return result;
}

}  // namespace bdmpi
