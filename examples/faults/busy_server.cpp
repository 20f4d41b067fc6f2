// A request/reply service in which a poor choice of server sends most keys to the first.
#include <bdmpi.h>

#include "../common/split_mix.hpp"
#include "healthy.hpp"

namespace {

constexpr const char* kUsage = R"(usage: busy_server [--healthy]

Every fourth rank serves the requests of the others, and rank 0 gets most. With --healthy, all servers get as many.
For example:

  bdmpiexec -np 2 -ns 8 -trace run1 ./busy_server
  bdprof summary run1
)";

constexpr int kServerEvery = 4;
constexpr int kRounds = 12;
constexpr int kRequestsPerRound = 24;
constexpr int kHashesPerRequest = 30'000;
enum Tag { kRequest, kReply, kRoundIsOver };

int server_count() { return (rank_count() + kServerEvery - 1) / kServerEvery; }

void serve_round() {
  for (int clients = rank_count() - server_count(); clients > 0;) {
    uint64_t key = 0;
    MPI_Status status;
    MPI_Recv(&key, 1, MPI_UINT64_T, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    if (status.MPI_TAG == kRoundIsOver) {
      --clients;
      continue;
    }
    BDMPI_Region_begin("hash");
    for (int count = 0; count < kHashesPerRequest; ++count) key = SplitMix::mix(key);
    MPI_Send(&key, 1, MPI_UINT64_T, status.MPI_SOURCE, kReply, MPI_COMM_WORLD);
    BDMPI_Region_end();
  }
}

// Returns the sum of the answers.
uint64_t ask_round(SplitMix& keys, bool healthy) {
  uint64_t sum = 0;
  for (int count = 0; count < kRequestsPerRound; ++count) {
    uint64_t key = keys();
    const bool is_spread = healthy || (key >> 62U) == 0;
    const int server = is_spread ? kServerEvery * static_cast<int>(key % server_count()) : 0;
    BDMPI_Region_begin(count % 3 == 0 ? "sign in" : "check token");
    MPI_Sendrecv_replace(&key, 1, MPI_UINT64_T, server, kRequest, server, kReply, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    BDMPI_Region_end();
    sum += key;
  }
  BDMPI_Region_begin("end the round");
  for (int server = 0; server < rank_count(); server += kServerEvery)
    MPI_Send(nullptr, 0, MPI_UINT64_T, server, kRoundIsOver, MPI_COMM_WORLD);
  BDMPI_Region_end();
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  return run_program("busy_server", kUsage, argc, argv, [](Arguments& arguments) {
    const bool healthy = wants_healthy(arguments);
    SplitMix keys(SplitMix::mix(static_cast<uint64_t>(my_rank())));
    uint64_t checksum = 0;
    for (int round = 0; round < kRounds; ++round) {
      const bool is_server = my_rank() % kServerEvery == 0;
      if (is_server) serve_round();
      checksum += all_reduce(is_server ? 0 : ask_round(keys, healthy), MPI_SUM);
      BDMPI_Superstep(("round " + std::to_string(round)).c_str());
    }
    if (my_rank() == 0) std::printf("checksum %s\n", std::to_string(checksum).c_str());
  });
}
