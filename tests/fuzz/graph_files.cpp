// Reads arbitrary bytes as a graph file; the first two pick the options. A file may be refused with an
// error. Otherwise its edges must be such as a store can hold.
#include <sys/mman.h>

#include <cmath>
#include <cstdlib>

#include "libbdgraph/io/edges.hpp"
#include "libbdgraph/io/lines.hpp"
#include "support/file.hpp"

namespace bdgraph {
namespace {

class Checker : public EdgeSink {
 public:
  void edge(Id from, Id to, double weight) override {
    vertex(from);
    vertex(to);
    if (!std::isfinite(weight)) std::abort();
  }

  void vertex(Id id) override {
    if (!names_) names_ = !id.name.empty();
    if (*names_ == id.name.empty() || id.name.size() > kMaxNameBytes + 1) std::abort();
    // A few bytes may promise billions.
    if (++count_ > 10'000) throw BadEdge("enough");
  }

 private:
  std::optional<bool> names_;
  int count_ = 0;
};

void read(uint8_t format, uint8_t choice, Bytes content) {
  static const std::vector<std::string_view> formats = words_of(kFormats);
  InputOptions options{.format = std::string(format < formats.size() ? formats[format] : "auto"),
                       .names = (choice & 8) != 0,
                       .no_comments = (choice & 16) != 0,
                       .weights = static_cast<Weights>(choice % 4)};
  if ((choice & 4) != 0) options.missing = std::vector<std::string>{"NA"};
  if ((choice & 32) != 0) options.skip = 1;
  if ((choice & 64) != 0) options.columns = {"b", "1", "3"};
  const File file(memfd_create("graph", 0), "graph");
  file.write(content);
  if ((choice & 128) != 0) options.vertex_file = file.process_path();
  Checker checker;
  Progress progress;
  try {
    read_graph({file.process_path()}, options, checker, {"/dev/shm", 32 * kMiB}, progress);
  } catch (const Error&) {
  }
}

}  // namespace
}  // namespace bdgraph

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 1) bdgraph::read(data[0], data[1], std::as_bytes(std::span(data + 2, size - 2)));
  return 0;
}
