// Scenarios for the scheduler: turns SCENARIO FILE [NUMBER]. FILE is a new file that the ranks share.
#include <bdmpi.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

int rank;
int ranks;
const char* path;
int number;

std::atomic<int>* shared_counters() {
  const int file = open(path, O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, 4096) != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  return static_cast<std::atomic<int>*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
}

// Prints the most ranks that were ever in program code together. Each stays until NUMBER have been.
void together() {
  std::atomic<int>* const counters = shared_counters();
  std::atomic<int>& inside = counters[0];
  std::atomic<int>& most = counters[1];
  for (int round = 0; round < 20; ++round) {
    const int now = ++inside;
    for (int seen = most; seen < now && !most.compare_exchange_weak(seen, now);) {
    }
    for (const double until = MPI_Wtime() + 0.0005; MPI_Wtime() < until || most < number;) {
    }
    --inside;
    int token = 0;
    MPI_Sendrecv(&round, 1, MPI_INT, (rank + 1) % ranks, 0, &token, 1, MPI_INT, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 0) std::printf("%d\n", most.load());
}

// A token goes backwards round a ring of ranks that never block. Each holds NUMBER MiB.
void polls() {
  const std::vector<char> data(static_cast<size_t>(number) << 20, 1);
  for (int round = 0; round < 4; ++round) {
    int token = 0;
    if (rank == ranks - 1) MPI_Send(&token, 1, MPI_INT, rank - 1, round, MPI_COMM_WORLD);
    MPI_Request request = MPI_REQUEST_NULL;
    for (int found = 0; round % 2 == 0 && found == 0;)
      MPI_Iprobe(MPI_ANY_SOURCE, round, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Irecv(&token, 1, MPI_INT, MPI_ANY_SOURCE, round, MPI_COMM_WORLD, &request);
    for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    token += data.empty() ? 1 : data[data.size() / 2];
    if (rank != ranks - 1) MPI_Send(&token, 1, MPI_INT, (rank + ranks - 1) % ranks, round, MPI_COMM_WORLD);
    if (rank == ranks - 1 && round == 3) std::printf("%d\n", token);
  }
}

// Each rank in turn polls for the next one's message, and between polls makes a call that need not wait.
void mixed_polls() {
  const std::vector<char> data(static_cast<size_t>(number) << 20, 1);
  int token = 0;
  if (rank > 0) MPI_Recv(&token, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank < ranks - 1) MPI_Send(&token, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
  for (int found = 0; rank < ranks - 1 && found == 0;) {
    MPI_Iprobe(rank + 1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0;
    if (rank % 4 == 0) MPI_Sendrecv_replace(&token, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    if (rank % 4 == 1) MPI_Barrier(MPI_COMM_SELF);
    if (rank % 4 == 2) MPI_Recv(&token, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank % 4 == 3) MPI_Irecv(&token, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &request);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  if (rank < ranks - 1) MPI_Recv(&token, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  token += data.empty() ? 1 : data[data.size() / 2];
  if (rank > 0) MPI_Send(&token, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d\n", token);
}

// Ranks 0 and 1 pass a message to and fro until all the others, which hold NUMBER MiB, have had three turns.
void hogs() {
  std::atomic<int>& finished = *shared_counters();
  for (int go_on = 1; rank < 2 && go_on != 0;) {
    if (rank == 0) go_on = finished < ranks - 2 ? 1 : 0;
    if (rank == 0) MPI_Send(&go_on, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&go_on, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&go_on, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  if (rank < 2) return;
  std::vector<char> data(static_cast<size_t>(number) << 20);
  for (char round = 0; round < 3; ++round) {
    std::fill(data.begin(), data.end(), round);
    const int next = rank + 1 < ranks ? rank + 1 : 2;
    const int previous = rank > 2 ? rank - 1 : ranks - 1;
    MPI_Sendrecv_replace(data.data(), data.empty() ? 0 : 1, MPI_CHAR, next, 0, previous, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
  if (++finished == ranks - 2) std::puts("all ran");
}

// Rank 0 sleeps in open(2) until the last rank opens the other end of a named pipe.
void pipe_between_ranks() {
  mkfifo(path, 0600);
  char byte = 'x';
  if (rank == 0 && read(open(path, O_RDONLY), &byte, 1) == 1) std::printf("%c\n", byte);
  byte = 'y';
  if (rank == ranks - 1 && write(open(path, O_WRONLY), &byte, 1) != 1) MPI_Abort(MPI_COMM_WORLD, 1);
}

// A second thread spins until the first has come back from a barrier.
void spinning_thread() {
  std::atomic<bool> back = false;
  std::thread spinner([&] {
    while (!back) {
    }
  });
  MPI_Barrier(MPI_COMM_WORLD);
  back = true;
  spinner.join();
  if (rank == 0) std::puts("back");
}

// All ranks but one are blocked for NUMBER seconds.
void idle() {
  if (rank == 0) sleep(static_cast<unsigned>(number));
}

// NUMBER rounds of ten collectives.
void collectives() {
  std::vector<double> in(static_cast<size_t>(ranks) * 3000, 1);
  std::vector<double> out(in.size());
  for (int round = 0; round < number; ++round) {
    const int count = round % 2 == 0 ? 1 : 3000;
    const int root = round % ranks;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(in.data(), count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    MPI_Reduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
    MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Scan(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Exscan(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Gather(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    MPI_Scatter(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, root, MPI_COMM_WORLD);
    MPI_Allgather(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Alltoall(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, MPI_COMM_WORLD);
  }
}

// Ten collectives a round, after three that make communicators.
void more_collectives() {
  std::vector<double> in(static_cast<size_t>(ranks) * 3000, 1);
  std::vector<double> out(in.size());
  MPI_Op last = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 0, &last);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm ring = MPI_COMM_NULL;
  const int periodic = 1;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank % 4, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &ring);
  for (int round = 0; round < number; ++round) {
    const int count = round % 2 == 0 ? 1 : 3000;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Reduce_scatter_block(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, last, MPI_COMM_WORLD);
    MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, last, half);
    MPI_Scan(in.data(), out.data(), count, MPI_DOUBLE, last, MPI_COMM_WORLD);
    MPI_Iscan(in.data(), out.data(), count, MPI_DOUBLE, last, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Neighbor_alltoall(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, ring);
    MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, inter);
    MPI_Allgather(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, inter);
    MPI_Alltoall(in.data(), count, MPI_DOUBLE, out.data(), count, MPI_DOUBLE, inter);
    MPI_Comm_dup(inter, &copy);
    MPI_Comm_free(&copy);
  }
}

// Prints the most ranks that had a thread in the critical section together.
void critical_threads() {
  std::atomic<int>* const counters = shared_counters();
  std::atomic<int>* const inside = counters + 1;
  const auto visit = [&] {
    BDMPI_Entercritical();
    ++inside[rank];
    for (int poll = 0, found = 0; poll < 200; ++poll) {
      MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
      const auto count =
          static_cast<int>(std::count_if(inside, inside + ranks, [](int threads) { return threads > 0; }));
      if (count > *counters) *counters = count;
    }
    --inside[rank];
    BDMPI_Exitcritical();
  };
  MPI_Barrier(MPI_COMM_WORLD);
  std::thread other(visit);
  visit();
  other.join();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d\n", counters->load());
}

// Rank 1 answers NUMBER requests from a rank that polls, while several of its threads wait for the end.
void idle_threads() {
  std::vector<std::jthread> idle;
  for (int tag = 1; tag <= 3 && rank == 1; ++tag)
    idle.emplace_back([tag] { MPI_Recv(nullptr, 0, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); });
  for (int round = 0; round < number; ++round) {
    if (rank == 0) MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    for (int found = rank; found == 0;) MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  for (int tag = 1; tag <= 3 && rank == 0; ++tag) MPI_Send(nullptr, 0, MPI_INT, 1, tag, MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  const bool threads_call = std::string(argv[1]).ends_with("_threads");
  MPI_Init_thread(&argc, &argv, threads_call ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  path = argv[2];
  number = argc > 3 ? std::stoi(argv[3]) : 0;
  const std::map<std::string, void (*)()> scenarios{{"together", together},
                                                    {"polls", polls},
                                                    {"mixed_polls", mixed_polls},
                                                    {"hogs", hogs},
                                                    {"pipe", pipe_between_ranks},
                                                    {"spinning_thread", spinning_thread},
                                                    {"idle", idle},
                                                    {"critical_threads", critical_threads},
                                                    {"idle_threads", idle_threads},
                                                    {"collectives", collectives},
                                                    {"more_collectives", more_collectives}};
  scenarios.at(argv[1])();
  MPI_Finalize();
}
