#include "libbdgraph/base/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "libbdgraph/base/bytes.hpp"
#include "libbdgraph/base/events.hpp"
#include "support/print.hpp"

namespace bdgraph {

Progress::Progress(bool wanted) : shown_(wanted && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_ != start_) std::fputs("\r\033[K", stderr);
}

void Progress::begin(std::string stage, uint64_t total) {
  const std::lock_guard lock(mutex_);
  stage_ = std::move(stage);
  total_ = total;
  done_ = 0;
}

void Progress::advance(uint64_t amount) {
  if (!shown_ && !wants_events()) return;
  const std::lock_guard lock(mutex_);
  done_ += amount;
  report_progress(stage_, done_, total_);
  const Clock::time_point now = Clock::now();
  if (!shown_ || now - drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;

  std::string bar = std::to_string(done_ / kMiB) + " MiB";
  if (total_ > 0) {
    constexpr int kWidth = 30;
    const int percent = static_cast<int>(100 * std::min(1.0, static_cast<double>(done_) / total_));
    bar.assign(percent * kWidth / 100, '#').resize(kWidth, '.');
    bar.append(1, ' ').append(std::to_string(percent)).append(1, '%');
  }
  const double seconds = std::chrono::duration<double>(now - start_).count();
  print_error("\r{:<24} {}, {:.0f} s\033[K", stage_, bar, seconds);
}

}  // namespace bdgraph
