// PageRank with explicit I/O, in plain MPI: each rank moves its edges to a nameless file in $TMPDIR (or
// /var/tmp), and reads them back a piece at a time in every iteration.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "../../common/world.hpp"
#include "../pagerank.hpp"

class InFile : public Form {
  static constexpr uint64_t kPieceEdges = 1 << 18;

  void prepare(Graph& graph) override {
    const char* variable = std::getenv("TMPDIR");
    const std::string folder = variable != nullptr && *variable != '\0' ? variable : "/var/tmp";
    const std::string cause = save(graph, folder + "/pagerank.XXXXXX") ? "" : std::strerror(errno);
    graph.sources.reset();
    fail_if_any(cause.empty() ? "" : "cannot write the edges to " + folder + ": " + cause);
  }

  bool save(const Graph& graph, std::string path) {
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) return false;
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
    return file_ &&
           std::fwrite(graph.sources.get(), sizeof(uint32_t), graph.edge_count, file_.get()) ==
               graph.edge_count &&
           std::fflush(file_.get()) == 0;
  }

  void feed(const Graph& graph, Sweep& sweep) override {
    const std::unique_ptr<uint32_t[]> piece(new uint32_t[kPieceEdges]);
    const bool is_at_start = std::fseek(file_.get(), 0, SEEK_SET) == 0;
    for (uint64_t edge = 0; edge < graph.edge_count; edge += kPieceEdges) {
      const uint64_t count = std::min(kPieceEdges, graph.edge_count - edge);
      if (!is_at_start || std::fread(piece.get(), sizeof(uint32_t), count, file_.get()) != count) {
        std::fprintf(stderr, "pagerank: rank %d cannot read its edges: %s\n", my_rank(),
                     std::strerror(errno));
        MPI_Abort(MPI_COMM_WORLD, 1);
      }
      sweep.feed(piece.get(), count);
    }
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

int main(int argc, char** argv) {
  InFile form;
  return pagerank_main(argc, argv, form);
}
