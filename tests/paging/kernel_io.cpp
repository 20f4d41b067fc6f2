// kernel_io SCENARIO FOLDER [SIZE]: the kernel writes to a rank's memory while the rank is told to page out.
// Prints "ok" when every rank's checks held.
#include <fcntl.h>
#include <libaio.h>
#include <liburing.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "tests/programs/memory/memory.hpp"

namespace {

constexpr size_t kSize = 8 * kMiB;
constexpr size_t kPieces = 8;
constexpr size_t kPiece = kSize / kPieces;
constexpr uint64_t kFileSeed = 7;

const uint64_t* middle(Words words) { return &words[words.size() / 2]; }
char* piece(Words words, size_t index) { return reinterpret_cast<char*>(words.data()) + index * kPiece; }

int file_to_read(const Arguments& arguments) {
  const int file = open(arguments.at(0).c_str(), O_TMPFILE | O_RDWR | O_DIRECT, 0600);
  const Words data = map_anonymous(kSize);
  fill(data, kFileSeed);
  CHECK(write(file, data.data(), kSize) == kSize && munmap(data.data(), kSize) == 0);
  return file;
}

struct Ring {
  Ring() { CHECK(io_uring_queue_init(kPieces, &ring, 0) == 0); }

  io_uring_sqe* next() { return io_uring_get_sqe(&ring); }
  void submit(int count) { CHECK(io_uring_submit(&ring) == count); }
  int result() {
    io_uring_cqe* done = nullptr;
    CHECK(io_uring_wait_cqe(&ring, &done) == 0);
    const int bytes = done->res;
    io_uring_cqe_seen(&ring, done);
    return bytes;
  }

  void enroll(Words buffer) {
    const iovec whole{buffer.data(), buffer.size_bytes()};
    CHECK(io_uring_register_buffers(&ring, &whole, 1) == 0);
  }
  void read_enrolled(int file, Words buffer) {
    io_uring_prep_read_fixed(next(), file, buffer.data(), kSize, 0, 0);
    submit(1);
    CHECK(result() == kSize && holds(buffer, kFileSeed));
  }

  io_uring ring{};
};

// Only the buffer stays in memory, and only for as long as it is registered.
void registered(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  const Words buffer = map_anonymous(kSize);
  fill(buffer, 1);
  Ring ring;
  ring.enroll(buffer);
  const Words other = unloaded(map_anonymous(kSize), 2);
  CHECK(!is_paged(middle(buffer)) && holds(buffer, 1) && holds(other, 2));
  ring.read_enrolled(file, buffer);
  CHECK(io_uring_unregister_buffers(&ring.ring) == 0);
  CHECK(holds(unloaded(buffer, 3), 3));
}

void registered_when_paged(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  const Words buffer = unloaded(map_anonymous(kSize), 1);
  Ring ring;
  ring.enroll(buffer);
  crowd_out();
  CHECK(holds(buffer, 1));
  ring.read_enrolled(file, buffer);
}

// A paging node drops a receive buffer, or maps the result over it.
void registered_receive(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  const Words buffer = map_anonymous(kSize);
  Ring ring;
  ring.enroll(buffer);
  crowd_out();
  std::ranges::fill(buffer, rank + 1);
  MPI_Bcast(buffer.data(), kSize, MPI_BYTE, ranks - 1, MPI_COMM_WORLD);
  CHECK(std::ranges::count(buffer, ranks) == std::ssize(buffer));
  ring.read_enrolled(file, buffer);
}

void registered_fork(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  const Words buffer = map_anonymous(kSize);
  Ring ring;
  ring.enroll(buffer);
  expect_snapshot(unloaded(map_anonymous(kSize), 1), 1, fork);
  ring.read_enrolled(file, buffer);
}

// registered_much FOLDER SIZE
void registered_much(const Arguments& arguments) {
  Ring ring;
  ring.enroll(map_anonymous(size_argument(arguments, 1)));
  barrier();
}

// No figure of the process's counts this memory as pinned.
void buffer_ring(const Arguments&) {
  const Words memory = map_anonymous(kSize);
  auto* entries = reinterpret_cast<io_uring_buf_ring*>(piece(memory, kPieces / 2));
  Ring ring;
  io_uring_buf_reg description{};
  description.ring_addr = reinterpret_cast<uintptr_t>(entries);
  description.ring_entries = 1;
  CHECK(io_uring_register_buf_ring(&ring.ring, &description, 0) == 0);
  unloaded(map_anonymous(kSize), 1);

  char byte = 0;
  std::array<int, 2> ends{};
  CHECK(pipe(ends.data()) == 0 && write(ends[1], "x", 1) == 1);
  auto* entry = reinterpret_cast<io_uring_buf*>(entries);
  entry->addr = reinterpret_cast<uintptr_t>(&byte);
  entry->len = 1;
  io_uring_buf_ring_advance(entries, 1);
  io_uring_sqe* request = ring.next();
  io_uring_prep_read(request, ends[0], nullptr, 1, 0);
  request->flags |= IOSQE_BUFFER_SELECT;
  request->buf_group = 0;
  ring.submit(1);
  CHECK(ring.result() == 1 && byte == 'x');
}

// Each rank blocks with its reads in flight, and the next needs its room.
template <class Start, class Finish>
void read_across_barriers(Start start, Finish finish) {
  for (int round = 0; round < 3; ++round) {
    const Words ballast = map_anonymous(3 * kSize);
    const Words buffer = map_anonymous(4 * kSize);
    fill(buffer, 1);
    fill(ballast, 1);
    const Words target = buffer.last(kSize / sizeof(uint64_t));
    start(target);
    barrier();
    finish();
    CHECK(holds(target, kFileSeed));
    CHECK(munmap(buffer.data(), buffer.size_bytes()) == 0 &&
          munmap(ballast.data(), ballast.size_bytes()) == 0);
  }
}

void aio_in_flight(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  io_context_t context = nullptr;
  CHECK(io_setup(kPieces, &context) == 0);
  std::array<iocb, kPieces> requests{};
  const auto start = [&](Words buffer) {
    for (size_t index = 0; index < kPieces; ++index) {
      iocb* request = &requests.at(index);
      io_prep_pread(request, file, piece(buffer, index), kPiece, static_cast<long long>(index) * kPiece);
      CHECK(io_submit(context, 1, &request) == 1);
    }
  };
  read_across_barriers(start, [&] {
    for (size_t left = kPieces; left > 0; --left) {
      io_event event{};
      CHECK(io_getevents(context, 1, 1, &event, nullptr) == 1 && event.res == kPiece);
    }
  });
}

void uring_in_flight(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  Ring ring;
  const auto start = [&](Words buffer) {
    for (size_t index = 0; index < kPieces; ++index)
      io_uring_prep_read(ring.next(), file, piece(buffer, index), kPiece, index * kPiece);
    ring.submit(kPieces);
  };
  read_across_barriers(start, [&] {
    for (size_t left = kPieces; left > 0; --left) CHECK(ring.result() == kPiece);
  });
}

// The ring's worker is a thread that takes no signal.
void uring_worker(const Arguments& arguments) {
  const int file = file_to_read(arguments);
  const Words buffer = map_anonymous(kSize);
  Ring ring;
  io_uring_sqe* request = ring.next();
  io_uring_prep_read(request, file, buffer.data(), kSize, 0);
  request->flags |= IOSQE_ASYNC;
  ring.submit(1);
  CHECK(ring.result() == kSize && holds(buffer, kFileSeed));
  expect_snapshot(unloaded(buffer, 1), 1, fork);
}

// Waits for pairs of reads by the ring's workers, until the thread has had a hundred ticks. Those that fall
// due within the call must not end the wait.
template <class Wait>
void wait_often(Ring& ring, Wait submit_and_wait) {
  const int zeros = open("/dev/zero", O_RDONLY);
  std::array<uint64_t, 2> words{};
  const auto used = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  for (const double end = used() + 0.4; used() < end;) {
    for (uint64_t& word : words) {
      io_uring_sqe* request = ring.next();
      io_uring_prep_read(request, zeros, &word, sizeof word, 0);
      request->flags |= IOSQE_ASYNC;
    }
    submit_and_wait();
    CHECK(io_uring_cq_ready(&ring.ring) == 2 && ring.result() == 8 && ring.result() == 8);
  }
}

void uring_waits(const Arguments&) {
  if (rank != 0) return;
  Ring ring;
  io_uring_cqe* done = nullptr;
  wait_often(ring, [&] {
    ring.submit(2);
    CHECK(syscall(SYS_io_uring_enter, long{ring.ring.ring_fd}, 0L, 2L, long{IORING_ENTER_GETEVENTS}, 0L,
                  0L) == 0);
  });
  for (const bool is_registered : {false, true}) {
    if (is_registered && io_uring_register_ring_fd(&ring.ring) < 0) break;
    wait_often(ring, [&] { CHECK(io_uring_submit_and_wait(&ring.ring, 2) == 2); });
    wait_often(ring, [&] {
      ring.submit(2);
      CHECK(io_uring_wait_cqe_nr(&ring.ring, &done, 2) == 0);
    });
    wait_often(ring, [&] {
      ring.submit(2);
      __kernel_timespec hour{3600, 0};
      while (io_uring_cq_ready(&ring.ring) < 2)
        CHECK(io_uring_wait_cqes(&ring.ring, &done, 2, &hour, nullptr) == 0);
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 1) {
    io_uring ring{};
    return io_uring_queue_init(1, &ring, 0) != 0 ? 1 : 0;
  }
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Scenarios scenarios{{"registered", registered},
                            {"registered_when_paged", registered_when_paged},
                            {"registered_receive", registered_receive},
                            {"registered_fork", registered_fork},
                            {"registered_much", registered_much},
                            {"buffer_ring", buffer_ring},
                            {"aio_in_flight", aio_in_flight},
                            {"uring_in_flight", uring_in_flight},
                            {"uring_worker", uring_worker},
                            {"uring_waits", uring_waits}};
  scenarios.at(argv[1])({argv + 2, argv + argc});
  MPI_Finalize();
  if (rank == 0) std::puts("ok");
}
