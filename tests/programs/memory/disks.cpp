// Scenarios for a scratch folder, $TMPDIR, that fills up or fails.
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "tests/programs/memory/memory.hpp"

namespace {

// Larger than the budget, and so born in the file.
Words untouched_file_memory() {
  const Words data = map_anonymous(128 * kMiB);
  CHECK(is_paged(data.data()));
  return data;
}

// crowded_disk store|read: writes to its memory after filling the disk, which stays full when it ends.
void crowded_disk(const Arguments& arguments) {
  const Words data = untouched_file_memory();
  std::signal(SIGBUS, [](int) { _exit(59); });
  const int zeros = open("/dev/zero", O_RDONLY);
  const std::string fill_disk =
      R"(for i in 1 2; do cat /dev/zero >>"$TMPDIR/filler"; sync -f "$TMPDIR"; done 2>&-)";
  CHECK(std::system(fill_disk.c_str()) != -1);
  if (arguments.at(0) == "store") return fill(data, 1);
  [[maybe_unused]] const ssize_t ignored = read(zeros, data.data(), data.size_bytes());
}

// The kernel writes its changes back, as it would in time by itself, and the rank then ends at once.
void written_by_kernel(const Arguments&) {
  fill(untouched_file_memory().first(32 * kMiB / sizeof(uint64_t)), 1);
  CHECK(std::system(R"(sync -f "$TMPDIR" 2>&-)") != -1);
}

}  // namespace

Scenarios disk_scenarios() {
  return {{"crowded_disk", crowded_disk}, {"written_by_kernel", written_by_kernel}};
}
