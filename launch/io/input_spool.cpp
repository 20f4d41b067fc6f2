#include "launch/io/input_spool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "launch/io/descriptors.hpp"
#include "launch/process/signals.hpp"
#include "support/transfer.hpp"

namespace bdmpi {
namespace {

constexpr size_t kMostInFlight = 32 * kKiB;  // Fits the pipe from Hydra, however it is cut up.
constexpr size_t kBlockBytes = 64 * kKiB;

// Input flows stdin -> `newest_` -> file -> `oldest_` -> rank 0, skipping the file while that is empty.
class Spool {
 public:
  Spool(sys::Fd to_rank, sys::Fd to_master, std::string scratch, Output output)
      : to_rank_(std::move(to_rank)),
        to_master_(std::move(to_master)),
        scratch_(std::move(scratch)),
        output_(std::move(output)) {}

  void run() {
    grant(kMostInFlight);
    while (input_open_ || !oldest_.empty()) {
      if (input_ended_ && oldest_.empty()) to_rank_.reset();
      std::array<pollfd, 2> fds{{{input_open_ && newest_.size() < kBlockBytes ? STDIN_FILENO : -1, POLLIN, 0},
                                 {oldest_.empty() ? -1 : to_rank_.get(), POLLOUT, 0}}};
      poll(fds.data(), fds.size(), -1);
      if (fds[0].revents != 0) take();
      if (fds[1].revents != 0 && to_rank_) give();
      if (oldest_.empty()) refill();
      if (newest_.size() >= kBlockBytes) store();
    }
  }

 private:
  void grant(size_t bytes) const { output_.write(Channel::kInputCredit, std::to_string(bytes)); }

  void take() {
    std::array<char, kBlockBytes> block;
    const ssize_t got = read(STDIN_FILENO, block.data(), block.size());
    if (got == 0 || (got < 0 && errno != EAGAIN)) input_open_ = false;
    if (got < 0 && !input_open_) fail("cannot read stdin: " + std::generic_category().message(errno));
    if (got <= 0) return;
    const std::string_view bytes(block.data(), static_cast<size_t>(got));
    output_.form() == Output::Form::kRecords ? decoder_.feed(bytes) : on_record(Channel::kInput, bytes);
  }

  void on_record(Channel channel, std::string_view text) {
    if (channel == Channel::kInput && to_rank_) newest_ += text;
    if (channel == Channel::kInputEnd) input_ended_ = true;
    if (channel == Channel::kInputError) fail(text);
    if (channel == Channel::kSignal) tell_master(channel, text);
  }

  // Only a master that has finished can fail to hear.
  void tell_master(Channel channel, std::string_view text) const {
    for (const std::string& piece : encode_record(0, channel, text)) write_all(to_master_.get(), piece);
  }

  // The pipe is left open for good, lest rank 0 take what it has for the whole.
  void fail(std::string_view message) {
    tell_master(Channel::kInputError, message);
    to_rank_.release();
    discard();
  }

  void give() {
    const ssize_t written = write(to_rank_.get(), oldest_.data(), oldest_.size());
    if (written > 0) {
      oldest_.erase(0, static_cast<size_t>(written));
      grant(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      discard();
    } else if (errno != EAGAIN) {
      fail("cannot pass stdin to rank 0: " + std::generic_category().message(errno));
    }
  }

  // Rank 0 will read no more.
  void discard() {
    to_rank_.reset();
    file_.reset();
    oldest_.clear();
    newest_.clear();
    head_ = tail_;
  }

  void refill() {
    if (head_ == tail_) return oldest_.swap(newest_);
    oldest_.resize(std::min<size_t>(kBlockBytes, static_cast<size_t>(tail_ - head_)));
    const auto bytes = static_cast<off_t>(oldest_.size());
    const ssize_t got = pread(file_.get(), oldest_.data(), oldest_.size(), head_);
    if (got != bytes) {
      return fail("cannot read stdin back from scratch folder " + scratch_ + ": " +
                  std::generic_category().message(got < 0 ? errno : EIO));
    }
    // This only saves space.
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, head_, bytes);
    head_ += bytes;
    if (head_ == tail_) head_ = tail_ = 0;
  }

  // Endless input may take half of the free space. Past that, or on an error, stdin waits for rank 0.
  void store() {
    if (!file_) file_ = sys::open_nameless(scratch_.c_str());
    struct statvfs disk {};
    if (fstatvfs(file_.get(), &disk) != 0 || std::cmp_greater(tail_ - head_, disk.f_bavail * disk.f_frsize)) {
      return;
    }
    const ssize_t written = pwrite(file_.get(), newest_.data(), newest_.size(), tail_);
    if (written <= 0) return;
    newest_.erase(0, static_cast<size_t>(written));
    tail_ += written;
  }

  sys::Fd to_rank_;
  sys::Fd to_master_;
  std::string scratch_;
  Output output_;
  RecordDecoder decoder_{
      [this](Channel channel, std::string_view text, uint64_t) { on_record(channel, text); }};
  bool input_open_ = true;
  bool input_ended_ = false;  // Stdin stays open for bdmpiexec's other records.
  std::string newest_;
  std::string oldest_;
  sys::Fd file_;
  off_t head_ = 0;
  off_t tail_ = 0;
};

}  // namespace

SpooledInput spool_stdin(std::string scratch, Output output) {
  Pipe input;
  Pipe news;
  set_nonblocking(input.write);
  set_nonblocking(news.read);
  start_background_thread(
      [to_rank = input.write.release(), to_master = news.write.release(), scratch = std::move(scratch),
       output = std::move(output)] { Spool(sys::Fd(to_rank), sys::Fd(to_master), scratch, output).run(); });
  return {std::move(input.read), std::move(news.read)};
}

}  // namespace bdmpi
