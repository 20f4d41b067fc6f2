#include "libbdmpi/heap/turn_record.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/linux.hpp"

namespace bdmpi::heap {
namespace {

int file = -1;
std::array<char, PATH_MAX> text;
size_t length = 0;

void check(Space& space, bool succeeded) {
  if (!succeeded)
    space.master().fail("cannot record its turns in $BDMPI_RECORD_TURNS: %s", sys::error_text(errno));
}

void flush(Space& space) {
  errno = ENOSPC;  // What a short write means.
  check(space, write(file, text.data(), length) == static_cast<ssize_t>(length));
  length = 0;
}

template <class... Values>
void print(Space& space, const char* format, Values... values) {
  constexpr size_t kLongestItem = 128;
  if (text.size() - length < kLongestItem) flush(space);
  length += static_cast<size_t>(std::snprintf(text.data() + length, kLongestItem, format, values...));
}

int64_t microseconds(Duration time) { return time / std::chrono::microseconds(1); }

}  // namespace

void begin_record(Space& space, int rank) {
  const char* folder = std::getenv("BDMPI_RECORD_TURNS");
  if (folder == nullptr) return;
  std::snprintf(text.data(), text.size(), "%s/%d.turns", folder, rank);
  file = open(text.data(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  check(space, file >= 0);
  print(space, "%s\n", "bdmpi-turns 1");
  flush(space);
}

void record_look(Space& space) {
  if (file < 0) return;
  print(space, "%" PRId64 " %" PRId64, microseconds(Clock::now().time_since_epoch()),
        microseconds(space.last_look()));
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    const Extent& extent = space.table()[index];
    if (extent.traits.backing == Backing::kNone) continue;
    const Sighting& seen = extent.use.seen();
    print(space, " %" PRIu64 " %d %d %d", index, extent.births, seen.mapped, seen.referenced);
  }
  print(space, "%s", "\n");
  flush(space);
}

}  // namespace bdmpi::heap
