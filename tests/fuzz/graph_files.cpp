// Reads arbitrary bytes as a graph file; the first byte picks the options. A file may be refused with an
// error. Otherwise its edges must be such as a store can hold.
#include <sys/mman.h>

#include <cmath>
#include <cstdlib>

#include "libbdgraph/base/file.hpp"
#include "libbdgraph/input/edges.hpp"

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

void read(uint8_t choice, Bytes content) {
  const char* const formats[] = {"auto", "auto", "auto", "mtx", "metis", "dimacs", "adjacency", "binary"};
  InputOptions options{
      .format = formats[choice % 8], .names = (choice & 8) != 0, .no_comments = (choice & 16) != 0};
  if ((choice & 32) != 0) options.skip = 1;
  if ((choice & 64) != 0) options.columns = {"b", "1", "3"};
  const File file(memfd_create("graph", 0), "graph");
  file.write(content);
  if ((choice & 128) != 0) options.vertex_file = file.process_path();
  Checker checker;
  Progress progress;
  try {
    read_graph(file.process_path(), options, checker, progress);
  } catch (const Error&) {
  }
}

}  // namespace
}  // namespace bdgraph

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) bdgraph::read(data[0], std::as_bytes(std::span(data + 1, size - 1)));
  return 0;
}
