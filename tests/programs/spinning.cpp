// spinning HOW FILE [MIB]: each rank waits outside MPI until the next has had its turn, so the last must run
// first. FILE is a new file that the ranks share. Each holds MIB of data. Prints "ok".
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

std::atomic<int>* finished;  // How many ranks have.

std::string flag_file(const std::string& path, int count) { return path + "." + std::to_string(count); }

void wait_until(int count, const std::string& how, const std::string& path) {
  const std::string flag = flag_file(path, count);
  if (how == "thread") return std::thread(wait_until, count, "memory", path).join();
  if (how == "child") {
    if (std::system(("until [ -e '" + flag + "' ]; do :; done").c_str()) != 0) std::abort();
    return;
  }
  for (std::mt19937 work; how == "working" && *finished < count;) work.discard(1000);
  while (how == "file" && access(flag.c_str(), F_OK) != 0) {
  }
  for (const bool yields = how == "yield"; *finished < count;) {
    if (yields) sched_yield();
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string path = argv[2];
  const int file = open(path.c_str(), O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, sizeof *finished) != 0) return 1;
  finished = static_cast<std::atomic<int>*>(
      mmap(nullptr, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  int provided = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::vector<char> data(argc > 3 ? std::stoul(argv[3]) << 20 : 0, static_cast<char>(rank + 1));

  if (rank != ranks - 1) wait_until(ranks - 1 - rank, argv[1], path);
  if (std::ranges::count(data, rank + 1) != std::ssize(data)) std::abort();
  close(open(flag_file(path, ranks - rank).c_str(), O_WRONLY | O_CREAT, 0600));
  ++*finished;
  MPI_Finalize();
  if (rank == 0) std::puts("ok");
}
