#include "report.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cinttypes>
#include <cmath>
#include <cstring>

#include "../common/split_mix.hpp"
#include "../common/world.hpp"

namespace {

constexpr int kTopCount = 10;
constexpr size_t kLinesPerMessage = 1 << 15;

struct Entry {
  uint64_t id = 0;
  double value = -1;
};

bool ranks_higher(const Entry& a, const Entry& b) {
  return a.value != b.value ? a.value > b.value : a.id < b.id;
}

// Each value has the fewest digits that read back as the same double.
std::string format_lines(const Graph& graph, const std::vector<double>& values, size_t first) {
  std::string text;
  std::array<char, 32> digits{};
  const auto append = [&](auto number, char after) {
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr) +=
        after;
  };
  for (size_t v = first; v < std::min(first + kLinesPerMessage, values.size()); ++v) {
    append(graph.ids[v], ' ');
    append(values[v], '\n');
  }
  return text;
}

std::string receive_text(int rank) {
  MPI_Status status;
  int length = 0;
  MPI_Probe(rank, 0, MPI_COMM_WORLD, &status);
  MPI_Get_count(&status, MPI_CHAR, &length);
  std::string text(length, '\0');
  MPI_Recv(text.data(), length, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return text;
}

}  // namespace

void print_size(const Graph& graph, double start_time) {
  const uint64_t edges = all_reduce(graph.edge_count, MPI_SUM);
  if (my_rank() != 0) return;
  const uint64_t bytes = edges * sizeof(uint32_t);
  std::printf(
      "graph: %d vertices, %" PRIu64 " edges, %" PRIu64 " bytes of edge data (%.1f MiB), ready in %.2f s\n",
      graph.vertex_total(), edges, bytes, static_cast<double>(bytes) / (1 << 20), MPI_Wtime() - start_time);
}

void print_result(const Graph& graph, const std::vector<double>& values) {
  std::vector<Entry> top(kTopCount);
  uint64_t checksum = 0;
  double sum = 0;
  for (size_t v = 0; v < values.size(); ++v) {
    const Entry entry{graph.ids[v], values[v]};
    sum += entry.value;
    checksum += SplitMix::checksum_term(entry.id, entry.value);
    if (ranks_higher(entry, top.back())) {
      top.back() = entry;
      std::sort(top.begin(), top.end(), ranks_higher);
    }
  }
  checksum = all_reduce(checksum, MPI_SUM);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  fail_if_any(std::abs(sum - 1) < 1e-6 ? "" : "check failed: the values sum to " + std::to_string(sum));

  constexpr int kBytes = kTopCount * sizeof(Entry);
  std::vector<Entry> all(my_rank() == 0 ? kTopCount * rank_count() : 0);
  MPI_Gather(top.data(), kBytes, MPI_BYTE, all.data(), kBytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (my_rank() != 0) return;
  std::sort(all.begin(), all.end(), ranks_higher);
  for (int place = 0; place < std::min(kTopCount, graph.vertex_total()); ++place) {
    std::printf("top %2d: vertex %-10" PRIu64 " %.6e\n", place + 1, all[place].id, all[place].value);
  }
  std::printf("checksum: %016" PRIx64 "\n", checksum);
}

ValueFile::ValueFile(std::string path) : path_(std::move(path)) {
  if (my_rank() == 0) {
    file_.reset(std::fopen(path_.c_str(), "w"));
    if (!file_) error_ = errno;
  }
  check();
}

void ValueFile::write(const Graph& graph, const std::vector<double>& values) {
  for (size_t first = 0; first < values.size(); first += kLinesPerMessage) {
    const std::string text = format_lines(graph, values, first);
    if (my_rank() == 0) {
      append(text);
    } else {
      MPI_Send(text.data(), text.size(), MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    }
  }
  if (my_rank() == 0) {
    for (int rank = 1; rank < rank_count(); ++rank) {
      const size_t lines = graph.block_starts[rank + 1] - graph.block_starts[rank];
      for (size_t first = 0; first < lines; first += kLinesPerMessage) append(receive_text(rank));
    }
    if (std::fclose(file_.release()) != 0) error_ = errno;
  }
  check();
}

void ValueFile::append(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) error_ = errno;
}

void ValueFile::check() const {
  fail_if_any(error_ == 0 ? "" : "cannot write " + path_ + ": " + std::strerror(error_));
}
