// The disk's sequential speed: the rivals' I/O, with no cache and no computing.
#include <algorithm>

#include "examples/common/split_mix.hpp"
#include "rival.hpp"

namespace {

void run(Arguments& arguments) {
  StoreOptions options;
  uint64_t bytes = uint64_t{1} << 30;
  while (arguments.next()) {
    if (options.parse(arguments)) continue;
    if (arguments.word() != "--data") arguments.reject();
    bytes = arguments.number(1, 1 << 30) << 20;
  }

  ChunkStore store(options.folder, options.budget);
  std::vector<uint64_t> words(store.chunk_bytes() / sizeof(uint64_t));
  std::generate(words.begin(), words.end(), SplitMix(1));
  const uint64_t chunks = (bytes + store.chunk_bytes() - 1) / store.chunk_bytes();
  const double megabytes = chunks * store.chunk_bytes() / 1e6;

  const Stopwatch writing;
  for (words[0] = 0; words[0] < chunks; ++words[0]) {
    store.append(words.data(), store.chunk_bytes());
    store.end_chunk();
  }
  store.start_reading(false);
  std::printf("write_mb_per_s %.1f\n", megabytes / writing.seconds());

  double seconds[3];
  for (double& sweep : seconds) {
    const Stopwatch reading;
    for (uint64_t chunk = 0; chunk < chunks; ++chunk)
      check(store.next<uint64_t>()[0] == chunk, "the disk gave back other data");
    sweep = reading.seconds();
  }
  std::sort(seconds, seconds + 3);
  std::printf("read_mb_per_s %.1f\n", megabytes / seconds[1]);
}

}  // namespace

int main(int argc, char** argv) { return run_rival("disk", "[--data MiB]", argc, argv, run); }
