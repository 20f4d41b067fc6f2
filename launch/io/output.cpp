#include "launch/io/output.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>

#include "launch/io/descriptors.hpp"
#include "launch/io/status_line.hpp"
#include "launch/process/signals.hpp"
#include "support/transfer.hpp"

namespace bdmpi {
namespace {

constexpr size_t kRoomBytes = 256 * kKiB;
constexpr size_t kMergedBytes = 64 * kKiB;

uint64_t random_source() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace

struct Output::Queue {
  struct Entry {
    Channel channel;
    std::string text;
  };

  void push(Channel channel, std::string_view text);
  int deliver(const Entry& entry);
  [[noreturn]] void run();

  Form form = Form::kPlain;
  uint64_t source = random_source();
  sys::Fd bell{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::array<bool, 3> broken{};  // By descriptor; the thread's own.
  StatusLine status_line;        // Likewise.

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Entry> entries;
  size_t bytes = 0;  // Queued or being written.
  bool awaited = false;
  bool stderr_line_open = false;
  int error = 0;
};

void Output::Queue::push(Channel channel, std::string_view text) {
  if (text.empty()) return;
  const bool is_stream = channel == Channel::kStdout || channel == Channel::kStderr;
  if (!is_stream && !is_progress(channel) && form == Form::kPlain) return;
  if (channel == Channel::kStderr) stderr_line_open = text.back() != '\n';
  const bool merges = is_stream && !entries.empty() && entries.back().channel == channel &&
                      entries.back().text.size() < kMergedBytes;
  if (!merges) entries.push_back({channel, {}});
  entries.back().text += text;
  bytes += text.size();
  changed.notify_all();
}

int Output::Queue::deliver(const Entry& entry) {
  if (form == Form::kPlain) {
    // The job does not fail for want of a progress line.
    const bool draws = is_progress(entry.channel) && entry.channel != Channel::kProgressEnd;
    write_all(STDERR_FILENO, draws ? status_line.draw(entry.text, entry.channel == Channel::kTerminalProgress)
                                   : status_line.erase());
    if (is_progress(entry.channel)) return 0;
  }
  const int fd = form == Form::kPlain && entry.channel == Channel::kStderr ? STDERR_FILENO : STDOUT_FILENO;
  if (broken.at(fd)) return 0;
  int result = 0;
  if (form == Form::kPlain) {
    status_line.note_output(fd, entry.text);
    result = write_all(fd, entry.text);
  } else {
    for (const std::string& piece : encode_record(source, entry.channel, entry.text)) {
      if (result == 0) result = write_all(fd, piece);
    }
  }
  broken.at(fd) = result != 0;
  return result;
}

void Output::Queue::run() {
  std::unique_lock lock(mutex);
  for (;;) {
    changed.wait(lock, [&] { return !entries.empty(); });
    const Entry entry = std::move(entries.front());
    entries.pop_front();
    lock.unlock();
    const int result = deliver(entry);
    lock.lock();
    bytes -= entry.text.size();
    if (error == 0) error = result;
    if (std::exchange(awaited, false) || result != 0) eventfd_write(bell.get(), 1);
    changed.notify_all();
  }
}

Output::Output(Form form) : queue_(std::make_shared<Queue>()) {
  if (!queue_->bell) sys::throw_errno("cannot create an eventfd");
  queue_->form = form;
  start_background_thread([queue = queue_] { queue->run(); });
}

Output::Form Output::form() const { return queue_->form; }

void Output::write(Channel channel, std::string_view text) const {
  const std::scoped_lock lock(queue_->mutex);
  queue_->push(channel, text);
}

void Output::say(std::string_view lines) const {
  const std::scoped_lock lock(queue_->mutex);
  if (queue_->stderr_line_open && !lines.empty()) queue_->push(Channel::kStderr, "\n");
  queue_->push(Channel::kStderr, lines);
}

bool Output::has_room() const {
  const std::scoped_lock lock(queue_->mutex);
  const bool room = queue_->bytes < kRoomBytes;
  if (!room) queue_->awaited = true;
  return room;
}

bool Output::flushed() const {
  const std::scoped_lock lock(queue_->mutex);
  if (queue_->bytes != 0) queue_->awaited = true;
  return queue_->bytes == 0;
}

void Output::flush_within(std::chrono::milliseconds limit) const {
  std::unique_lock lock(queue_->mutex);
  queue_->changed.wait_for(lock, limit, [&] { return queue_->bytes == 0; });
}

int Output::error() const {
  const std::scoped_lock lock(queue_->mutex);
  return queue_->error;
}

int Output::bell() const { return queue_->bell.get(); }

void Output::clear_bell() const {
  eventfd_t count = 0;
  eventfd_read(queue_->bell.get(), &count);
}

}  // namespace bdmpi
