// Scenarios in which a program would notice the pager's signals, or keep them from arriving.
#include <aio.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "tests/programs/memory/memory.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t kSize = 12 * kMiB;

// Each round holds the rank's threads, for new memory.
void page_out_often(int rounds = 3) {
  for (uint64_t round = 0; round < static_cast<uint64_t>(rounds); ++round) {
    const Words data = unloaded(map_anonymous(kSize), round);
    CHECK(holds(data, round));
  }
}

void start_idle_thread() {
  std::thread([] {
    pause();
    CHECK(!"pause returned");
  }).detach();
}

// handlers WHEN: a fatal handler for every signal, installed early or late, on a stack of its own.
void handlers(const Arguments& arguments) {
  start_idle_thread();
  if (arguments.at(0) == "late") page_out_often(1);
  static std::array<char, 64 * kPage> room;
  const stack_t own{room.data(), 0, room.size()};
  CHECK(sigaltstack(&own, nullptr) == 0);
  struct sigaction action {};
  action.sa_handler = [](int number) { _exit(100 + number); };
  action.sa_flags = SA_ONSTACK;
  for (int number = 1; number <= SIGRTMAX; ++number) sigaction(number, &action, nullptr);
  page_out_often();
  stack_t after{};
  CHECK(sigaltstack(nullptr, &after) == 0 && after.ss_sp == room.data() && after.ss_flags == 0);
}

// helper KIND: a thread that takes no signal of the program's stops neither paging nor a fork.
void helper(const Arguments& arguments) {
  const std::string& kind = arguments.at(0);
  static sigset_t all;
  sigfillset(&all);
  if (kind == "timer") {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD;
    event.sigev_notify_function = [](sigval) {};
    timer_t timer{};
    const itimerspec every{{0, 2'000'000}, {0, 2'000'000}};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
          timer_settime(timer, 0, &every, nullptr) == 0);
  } else if (kind == "aio") {
    static char byte = 0;
    static aiocb request{};
    int never[2] = {};
    CHECK(pipe(never) == 0);
    request.aio_fildes = never[0];
    request.aio_buf = &byte;
    request.aio_nbytes = 1;
    CHECK(aio_read(&request) == 0);
  } else {
    CHECK(pthread_sigmask(SIG_SETMASK, &all, nullptr) == 0);
    if (kind == "blocking") start_idle_thread();
    if (kind == "sigwait") {
      std::thread([] {
        while (sigwaitinfo(&all, nullptr) == SIGCHLD) {
        }
        CHECK(!"sigwaitinfo returned");
      }).detach();
    }
  }
  expect_snapshot(unloaded(allocate(kSize), 1), 1, fork);
}

// Threads in each kind of wait sleep on, and no timed wait ends early.
void sleepers(const Arguments&) {
  static std::atomic<bool> stop = false;
  static int wake[2] = {};
  static sem_t token;
  CHECK(pipe(wake) == 0 && sem_init(&token, 0, 0) == 0);
  std::vector<std::thread> threads;
  const auto repeat = [&](int (*wait_20_ms)()) {
    threads.emplace_back([wait_20_ms] {
      while (!stop) {
        const Clock::time_point began = Clock::now();
        CHECK(wait_20_ms() == 0 && Clock::now() - began >= 20ms);
      }
    });
  };
  repeat([] { return usleep(20'000); });
  repeat([] { return poll(nullptr, 0, 20); });
  repeat([] {
    timeval limit{0, 20'000};
    return select(0, nullptr, nullptr, nullptr, &limit);
  });
  threads.emplace_back([] { CHECK(sem_wait(&token) == 0); });
  threads.emplace_back([] {
    timespec limit{};
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += 3600;
    CHECK(sem_timedwait(&token, &limit) == 0);
  });
  threads.emplace_back([] {
    pollfd input{wake[0], POLLIN, 0};
    CHECK(poll(&input, 1, 3'600'000) == 1 && input.revents == POLLIN);
  });
  threads.emplace_back([] {
    const int poller = epoll_create1(0);
    epoll_event event{EPOLLIN, {}};
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, wake[0], &event) == 0 && epoll_wait(poller, &event, 1, -1) == 1);
  });
  // A signal of the program's still ends a sleep that the pager has interrupted.
  std::signal(SIGUSR1, [](int) {});
  threads.emplace_back([] { CHECK(sleep(3600) > 3000); });
  page_out_often(4);
  stop = true;
  CHECK(write(wake[1], "x", 1) == 1 && sem_post(&token) == 0 && sem_post(&token) == 0);
  CHECK(pthread_kill(threads.back().native_handle(), SIGUSR1) == 0);
  for (std::thread& thread : threads) thread.join();
}

// Each fork holds the threads. They run only while the holder waits, so the next hold finds them still in the
// handler of the last.
void holds_in_a_row(const Arguments&) {
  const Words data = unloaded(allocate(kSize), 1);
  cpu_set_t one_core{};
  CPU_SET(sched_getcpu(), &one_core);
  CHECK(sched_setaffinity(0, sizeof one_core, &one_core) == 0);
  const auto sleep_in = [](void (*wait_long)()) {
    std::thread([wait_long] {
      const sched_param none{};
      CHECK(sched_setscheduler(0, SCHED_IDLE, &none) == 0);
      wait_long();
      CHECK(!"a wait ended early");
    }).detach();
  };
  sleep_in([] { CHECK(sleep(3600) == 0); });
  sleep_in([] { CHECK(poll(nullptr, 0, 3'600'000) == 0); });
  sleep_in([] {
    uint32_t word = 0;
    const timespec hour{3600, 0};
    CHECK(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &hour) == -1 && errno == ETIMEDOUT);
  });
  constexpr int kForks = 4;
  for (int made = 0; made < kForks; ++made) {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    CHECK(child > 0);
  }
  for (int ended = 0; ended < kForks; ++ended) CHECK(wait(nullptr) > 0);
  CHECK(holds(data, 1));
}

// These waits are so short that a thread is often found awake, and is asleep by the time that it is held.
void short_waits(const Arguments&) {
  static std::atomic<bool> stop = false;
  static constexpr timespec kBrief{0, 10'000};
  const Words data = unloaded(allocate(kSize), 1);
  std::thread waiter([] {
    while (!stop) {
      uint32_t word = 0;
      CHECK(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &kBrief) == -1 && errno == ETIMEDOUT);
      CHECK(syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &kBrief, nullptr) == 0);
      CHECK(nanosleep(&kBrief, nullptr) == 0);
    }
  });
  for (int made = 0; made < 100; ++made) {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    expect_success(child);
  }
  stop = true;
  waiter.join();
  CHECK(holds(data, 1));
}

// Each call is half done when its thread is held, and must still move all that it was asked to.
void transfers(const Arguments&) {
  static constexpr ssize_t kBytes = kMiB;
  std::array<int, 2> piped{};
  std::array<int, 2> sent{};
  std::array<int, 2> received{};
  CHECK(pipe(piped.data()) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sent.data()) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM, 0, received.data()) == 0);
  const Words data = allocate(kBytes);
  const Words copy = allocate(kBytes);
  const Words noise = allocate(kBytes);
  fill(data, 1);
  std::atomic<bool> stop = false;
  std::array threads{
      std::thread([&] { CHECK(write(piped[1], data.data(), kBytes) == kBytes); }),
      std::thread([&] { CHECK(send(sent[1], data.data(), kBytes, 0) == kBytes); }), std::thread([&] {
        CHECK(recv(received[0], copy.data(), kBytes, MSG_WAITALL) == kBytes && holds(copy, 1));
      }),
      std::thread([&] {
        for (const int device = open("/dev/urandom", O_RDONLY); !stop; usleep(1000))
          CHECK(read(device, noise.data(), kBytes) == kBytes && getrandom(noise.data(), kBytes, 0) == kBytes);
      })};
  const Words drained = allocate(2 * kBytes);
  constexpr ssize_t kParts = 4;
  for (ssize_t at = 0; at < kBytes; at += kBytes / kParts) {
    CHECK(write(received[1], &data[at / 8], kBytes / kParts) == kBytes / kParts);
    page_out_often(1);
    CHECK(recv(sent[0], &drained[at / 8], kBytes / kParts, MSG_WAITALL) == kBytes / kParts);
    for (ssize_t got = 0, more = 0; got < kBytes / kParts; got += more)
      CHECK((more = read(piped[0], reinterpret_cast<char*>(drained.data()) + kBytes + at + got,
                         kBytes / kParts - got)) > 0);
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
  CHECK(holds(drained.first(data.size()), 1) && holds(drained.last(data.size()), 1));
}

// glibc's own uses of the two signals go on working, before and after the pager's.
void glibcs_signals(const Arguments&) {
  for (int round = 0; round < 2; ++round) {
    pthread_t thread{};
    const auto sleeper = [](void*) -> void* {
      sleep(3600);
      return nullptr;
    };
    CHECK(pthread_create(&thread, nullptr, sleeper, nullptr) == 0);
    page_out_often(1);
    void* result = nullptr;
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    std::thread waiting([] { usleep(1000); });
    CHECK(setgid(getgid()) == 0);
    waiting.join();
  }
}

// Only a system call of the program's own can block the signal that holds a thread.
void unholdable_thread(const Arguments&) {
  static std::atomic<bool> blocked = false;
  if (rank == 0) {
    std::thread([] {
      const uint64_t all = ~uint64_t{0};
      blocked = syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, sizeof all) == 0;
      pause();
    }).detach();
    while (!blocked) std::this_thread::yield();
  }
  const Words data = allocate(kSize);
  fill(data, 1);
  crowd_out(rank == 0 ? 1 : 40);
  if (rank != 0 && !is_paged(&data[data.size() / 2])) unload_all_around(data);
  CHECK(rank != 0 || !is_paged(&data[data.size() / 2]));
  CHECK(holds(data, 1));
}

void forks_past_handlers(const Arguments&) {
  const Words data = unloaded(allocate(kSize), 1);
  expect_snapshot(data, 1, _Fork);
  expect_snapshot(data, 2, [] { return static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L)); });
}

}  // namespace

Scenarios signal_scenarios() {
  return {{"handlers", handlers},
          {"helper", helper},
          {"sleepers", sleepers},
          {"holds_in_a_row", holds_in_a_row},
          {"short_waits", short_waits},
          {"transfers", transfers},
          {"glibcs_signals", glibcs_signals},
          {"unholdable_thread", unholdable_thread},
          {"forks_past_handlers", forks_past_handlers}};
}
