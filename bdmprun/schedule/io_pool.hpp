// Threads that wait for the disk, so that the master's event loop never does.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace bdmpi {

// Use from one thread. Work starts in the order in which it was given. The threads start with the first
// work and block all signals; work that has not started when the pool is destroyed is dropped.
class IoPool {
 public:
  using Task = std::function<void()>;

  // `ring` is called from a pool thread when there is something to collect.
  IoPool(size_t threads, Task ring) : size_(threads), ring_(std::move(ring)) {}
  IoPool(const IoPool&) = delete;
  IoPool& operator=(const IoPool&) = delete;
  ~IoPool();

  // `work` runs on a pool thread; `done` afterwards, in `collect`, which rethrows what `work` threw.
  void submit(Task work, Task done);
  void collect();

  // Waits until all work that was given is done.
  void drain();

 private:
  struct Job {
    Task work;
    Task done;
  };

  void serve();

  size_t size_;
  Task ring_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_finished_;
  size_t unfinished_ = 0;
  std::deque<Job> waiting_;
  std::vector<Task> finished_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace bdmpi
