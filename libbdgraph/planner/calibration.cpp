#include "libbdgraph/planner/calibration.hpp"

#include <unistd.h>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/store/rows.hpp"
#include "support/error.hpp"

namespace bdgraph {
namespace {

constexpr int kRepeats = 7;

// Makes the compiler compute the value, and write all that it has put off.
void keep(uint64_t value) { asm volatile("" : : "r"(value) : "memory"); }

template <class Function>
double seconds_for_each(size_t count, Function work) {
  std::vector<double> seconds;
  for (Stopwatch watch; seconds.size() < kRepeats; seconds.push_back(watch.lap())) keep(work());
  return median(seconds) / static_cast<double>(count);
}

// Between rank 0 and another. A job's messages follow a spell of computing, in which masters fall asleep.
Link measure_link(const World& world, int other, useconds_t pause) {
  std::vector<RoundTrip> trips;
  std::vector<uint64_t> message(1 << 17, 1);
  for (const int words : {1, 8, 64, 1 << 13, 1 << 15, 1 << 16, 1 << 17}) {
    std::vector<double> seconds;
    for (int i = 0; (world.rank == 0 || world.rank == other) && i < (words < 100 ? 5 : 1) * kRepeats; ++i) {
      const int peer = other - world.rank;
      if (world.rank == 0 && pause > 0) usleep(pause);
      Stopwatch watch;
      if (world.rank == 0) MPI_Send(message.data(), words, MPI_UINT64_T, peer, kPlainTag, MPI_COMM_WORLD);
      MPI_Recv(message.data(), words, MPI_UINT64_T, peer, kPlainTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (world.rank != 0) MPI_Send(message.data(), words, MPI_UINT64_T, peer, kPlainTag, MPI_COMM_WORLD);
      seconds.push_back(watch.lap());
    }
    if (world.rank == 0) trips.push_back({static_cast<double>(words), median(seconds)});
  }
  MPI_Barrier(MPI_COMM_WORLD);
  return world.rank == 0 ? fit_link(trips) : Link{};
}

double measure_disk(const Workspace& workspace) {
  constexpr uint64_t kPiece = 4 * kMiB;
  constexpr uint64_t kPieces = 32;
  const File file = File::nameless(workspace.folder);
  const Buffer buffer(kPiece);
  // A disk may compress what it stores.
  for (uint64_t at = 0; at < kPiece; at += sizeof at)
    std::ranges::copy(bytes_of(mix(at)), buffer.data() + at);
  file.set_direct(true);
  for (uint64_t piece = 0; piece < kPieces; ++piece) file.write({buffer.data(), kPiece});
  if (fsync(file.fd()) != 0) fail_with_errno("cannot write " + file.name());
  Stopwatch watch;
  for (uint64_t piece = 0; piece < kPieces; ++piece) file.read_at(piece * kPiece, {buffer.data(), kPiece});
  return kPiece * kPieces / watch.lap();
}

AccessCosts measure_access(uint64_t table_bytes) {
  const Buffer memory(table_bytes);
  const std::span table(reinterpret_cast<uint64_t*>(memory.data()), table_bytes / sizeof(uint64_t));
  std::ranges::fill(table, 1);
  std::vector<uint32_t> places(1 << 21);
  for (size_t i = 0; i < places.size(); ++i) places[i] = mix(i) % table.size();
  const auto cost = [&](auto access) {
    return seconds_for_each(places.size(), [&] {
      uint64_t sum = 0;
      for (const uint32_t place : places) access(table[place], sum);
      return sum;
    });
  };
  return {static_cast<double>(table_bytes), cost([](uint64_t& word, uint64_t& sum) { sum += word; }),
          cost([](uint64_t& word, uint64_t&) { word += 3; }),
          cost([](uint64_t& word, uint64_t&) { __atomic_fetch_add(&word, 3, __ATOMIC_RELAXED); })};
}

void measure_loops(Profile& profile) {
  RowPacker packer;
  for (uint64_t row = 0; row < 1 << 17; ++row) {
    for (uint64_t i = 0; i <= mix(row) % 8; ++i) packer.add(mix(row + i) % 4096 + 4096 * i);
    packer.end_row();
  }
  const PackedRows packed = packer.finish();
  const Rows rows = packed.view();
  std::vector<Index> strip(16 * kChunk);
  profile.step = seconds_for_each(rows.edges(), [&] {
    uint64_t sum = 0;
    for (uint32_t chunk = 0; chunk < rows.edges() / kChunk; chunk += 16) {
      rows.neighbours.unpack(chunk, chunk + 16, strip.data());
      for (const Index number : strip) sum += number;
    }
    return sum;
  });
  const double with_steps = seconds_for_each(rows.count, [&] {
    uint64_t sum = 0;
    RowCursor cursor;
    cursor.open(rows);
    for (uint32_t row = 0; row < rows.count; ++row) {
      for (const Index number : cursor.neighbours(row)) sum += number;
    }
    return sum;
  });
  profile.row = std::max(profile.step, with_steps - profile.step * rows.edges() / rows.count);
  const std::vector<Index> divisors = rows.neighbours.all();
  profile.divide = seconds_for_each(divisors.size(), [&] {
    uint64_t sum = 0;
    for (const Index divisor : divisors) sum += static_cast<int64_t>(0x1p40 / (divisor + 1));
    return sum;
  });
}

}  // namespace

Link fit_link(std::span<const RoundTrip> trips) {
  double weight = 0;
  RoundTrip mean{};
  for (const auto [words, seconds] : trips) {
    weight += 1 / seconds;
    mean = {mean.words + words / seconds, mean.seconds + 1};
  }
  mean = {mean.words / weight, mean.seconds / weight};
  double covariance = 0;
  double variance = 0;
  for (const auto [words, seconds] : trips) {
    covariance += (words - mean.words) * (seconds - mean.seconds) / seconds;
    variance += (words - mean.words) * (words - mean.words) / seconds;
  }
  const double slope = std::max(0.0, covariance / variance);
  return {std::max(0.0, mean.seconds - slope * mean.words) / 2, slope / 2};
}

void calibrate(const World& world, const Workspace& workspace, Profile& profile) {
  constexpr useconds_t kPause = 1000;
  const std::vector<int> hosts = world.hosts();
  if (world.members[0].size() > 1) profile.within_node = measure_link(world, world.members[0][1], 0);
  const auto others = hosts.begin() + 1;
  if (const auto near = std::find(others, hosts.end(), 0); near != hosts.end())
    profile.between_nodes = measure_link(world, world.members[near - hosts.begin()][0], kPause);
  if (const auto far = std::find(others, hosts.end(), 1); far != hosts.end())
    profile.between_hosts = measure_link(world, world.members[far - hosts.begin()][0], kPause);
  if (world.rank != 0) return;
  profile.disk_bytes_a_second = measure_disk(workspace);
  profile.memory = {measure_access(256 * kKiB), measure_access(4 * kMiB),
                    measure_access(std::clamp(page_floor(workspace.budget / 4), 8 * kMiB, 128 * kMiB))};
  measure_loops(profile);
}

}  // namespace bdgraph
