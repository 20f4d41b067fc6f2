#include "libbdmpi/heap/master_line.hpp"

#include <unistd.h>

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/handshake.hpp"

namespace bdmpi::heap {
namespace {

using Text = std::array<char, 1024>;

}  // namespace

void MasterLine::start() {
  const char* folder = std::getenv(kScratchVariable);
  const char* allowance = std::getenv(kAllowanceVariable);
  std::snprintf(folder_.data(), folder_.size(), "%s", folder != nullptr ? folder : "/var/tmp");
  own_.anonymous_allowed = allowance != nullptr ? std::strtoull(allowance, nullptr, 10) : UINT64_MAX;
  own_.anonymous_limit = own_.anonymous_allowed.load();
}

void MasterLine::attach(Segment& segment, int local) {
  MemoryAccount& shared = segment.rank(local).memory;
  shared.anonymous_mapped = own_.anonymous_mapped.load();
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
}

void MasterLine::grow(uint64_t more) {
  if (record_ == nullptr) return;
  MemoryAccount& shared = account();
  shared.growth_wanted = shared.anonymous_mapped + more;
  const uint32_t request = ++shared.growth_asked;
  segment_->wake_master();
  for (uint32_t answered = 0; static_cast<int32_t>((answered = shared.growth_answered) - request) < 0;) {
    sys::futex_wait(shared.growth_answered, answered);
  }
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
  if (record_ != nullptr) {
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
                  strerrordesc_np(error), error == EFBIG ? "raise `ulimit -f`" : "pass another with -wd");
  }
  return text;
}

}  // namespace bdmpi::heap
