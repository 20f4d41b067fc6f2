#include "libbdmpi/heap/master_line.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/handshake.hpp"
#include "common/linux.hpp"

namespace bdmpi::heap {
namespace {

using Text = std::array<char, 1024>;

}  // namespace

void MasterLine::start() {
  const char* folder = std::getenv(kScratchVariable);
  const char* allowance = std::getenv(kAllowanceVariable);
  std::snprintf(folder_.data(), folder_.size(), "%s", folder != nullptr ? folder : "/var/tmp");
  char* rest = nullptr;
  own_.anonymous_allowed = allowance != nullptr ? std::strtoull(allowance, &rest, 10) : UINT64_MAX;
  own_.anonymous_limit = own_.anonymous_allowed.load();
  if (rest != nullptr && *rest == ':') record_offset_ = std::strtoull(rest + 1, &rest, 10);
  if (rest != nullptr && *rest == ':')
    std::snprintf(segment_path_.data(), segment_path_.size(), "%s", rest + 1);
}

void MasterLine::attach(Segment& segment, int local) {
  MemoryAccount& shared = segment.rank(local).memory;
  shared.anonymous_mapped = own_.anonymous_mapped.load();
  shared.outside_heap = own_.outside_heap.load();
  shared.converted_bytes = own_.converted_bytes.load();
  shared.scratch_fd = own_.scratch_fd.load();
  shared.scratch_serial = own_.scratch_serial.load();
  folder_ = segment.config().scratch;
  segment_ = &segment;
  local_ = local;
  record_ = &segment.rank(local);
}

void MasterLine::detach() {
  own_.anonymous_mapped = account().anonymous_mapped.load();
  own_.anonymous_allowed = own_.anonymous_limit = UINT64_MAX;
  record_ = nullptr;
  asked_for_ = 0;
}

// Null when there is no master, or another process has claimed the rank.
MemoryAccount* MasterLine::account_before_init() {
  if (unclaimed_ == nullptr) {
    const sys::Fd segment(open(segment_path_.data(), O_RDWR | O_CLOEXEC));
    const uint64_t within_page = record_offset_ % kPageBytes;
    void* page = sys::raw_mmap(nullptr, within_page + sizeof(RankRecord), PROT_READ | PROT_WRITE, MAP_SHARED,
                               segment.get(), record_offset_ - within_page);
    if (page == MAP_FAILED) return nullptr;
    unclaimed_ = reinterpret_cast<RankRecord*>(static_cast<std::byte*>(page) + within_page);
  }
  return unclaimed_->stage == Stage::kUnclaimed ? &unclaimed_->memory : nullptr;
}

MemoryAccount* MasterLine::shared_account() {
  return record_ != nullptr ? &account() : has_master() ? account_before_init() : nullptr;
}

bool MasterLine::ask_for_room(uint64_t more, std::unique_lock<std::mutex>& lock) {
  return !covers(asked_for_ + more) && ask(more, lock);
}

GrowthAnswer MasterLine::announce(uint64_t outside_heap, uint64_t more, std::unique_lock<std::mutex>& lock) {
  account().outside_heap = outside_heap;
  MemoryAccount* shared = shared_account();
  if (shared == nullptr) return covers(more) ? GrowthAnswer::kGranted : GrowthAnswer::kRefused;
  shared->outside_heap = outside_heap;
  ask(more, lock);
  return shared->growth_answer;
}

void MasterLine::announce_start(uint64_t anonymous) {
  if (MemoryAccount* shared = shared_account()) shared->at_start = anonymous;
}

bool MasterLine::ask(uint64_t more, std::unique_lock<std::mutex>& lock) {
  const bool attached = record_ != nullptr;
  MemoryAccount* shared = shared_account();
  if (shared == nullptr) return false;
  asked_for_ += more;
  shared->growth_wanted = account().anonymous_mapped + asked_for_;
  const uint32_t request = ++shared->growth_asked;
  lock.unlock();
  if (attached) segment_->wake_master();  // Until then the master keeps looking.
  for (uint32_t bell = shared->growth_bell; static_cast<int32_t>(shared->growth_answered - request) < 0;
       bell = shared->growth_bell) {
    if (attached && shared->order_given != shared->order_done) {
      const std::lock_guard serving(*lock.mutex());
      serve_order_();
      continue;
    }
    sys::futex_wait(shared->growth_bell, bell, std::chrono::seconds(1));
    // Nothing ends this process with its master before it has claimed the rank.
    if (!attached && access(segment_path_.data(), F_OK) != 0) break;
  }
  lock.lock();
  asked_for_ -= more;
  own_.anonymous_allowed = shared->anonymous_allowed.load();
  own_.anonymous_limit = shared->anonymous_limit.load();
  return true;
}

void MasterLine::print(const char* text) {
  Text line{};
  const int length = record_ != nullptr
                         ? std::snprintf(line.data(), line.size(), "bdmpi: rank %d %s\n",
                                         segment_->config().first_rank() + local_, text)
                         : std::snprintf(line.data(), line.size(), "bdmpi: process %d %s\n", getpid(), text);
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, line.data(), std::min(static_cast<size_t>(length), line.size() - 1));
}

void MasterLine::warn(const char* format, ...) {
  Text text{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  print(text.data());
}

void MasterLine::fail(const char* format, ...) {
  Text text{};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  if (segment_ != nullptr) {  // Also in a forked child, whose parent might not notice.
    segment_->announce_abort(local_, EXIT_FAILURE, text.data());
  } else {
    print(text.data());
  }
  _exit(EXIT_FAILURE);
}

std::array<char, 768> MasterLine::explain(int error, uint64_t bytes) const {
  std::array<char, 768> text{};
  if (error == ENOSPC || error == EDQUOT) {
    std::snprintf(text.data(), text.size(),
                  "scratch folder %.512s is full (%" PRIu64 " MiB more are needed); free space or pass -wd",
                  folder_.data(), round_up(bytes, kMiB) / kMiB);
  } else {
    std::snprintf(text.data(), text.size(), "cannot write to scratch folder %.512s: %s; %s", folder_.data(),
                  sys::error_text(error), error == EFBIG ? "raise `ulimit -f`" : "pass another with -wd");
  }
  return text;
}

}  // namespace bdmpi::heap
