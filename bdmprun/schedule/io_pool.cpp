#include "bdmprun/schedule/io_pool.hpp"

#include <utility>

#include "launch/process/signals.hpp"

namespace bdmpi {

IoPool::~IoPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void IoPool::submit(Task work, Task done) {
  while (threads_.size() < size_) threads_.push_back(start_thread([this] { serve(); }));
  {
    const std::lock_guard lock(mutex_);
    ++unfinished_;
    waiting_.push_back({std::move(work), std::move(done)});
  }
  has_work_.notify_one();
}

void IoPool::collect() {
  std::unique_lock lock(mutex_);
  const std::vector<Task> finished = std::exchange(finished_, {});
  lock.unlock();
  for (const Task& done : finished) done();
}

void IoPool::drain() {
  std::unique_lock lock(mutex_);
  has_finished_.wait(lock, [&] { return unfinished_ == 0; });
}

void IoPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    has_work_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      // What the work owns is released here too: closing a large file takes a while.
      std::exchange(job.work, nullptr)();
    } catch (const std::exception&) {
      job.done = [error = std::current_exception()] { std::rethrow_exception(error); };
    }
    lock.lock();
    finished_.push_back(std::move(job.done));
    if (--unfinished_ == 0) has_finished_.notify_all();
    ring_();
  }
}

}  // namespace bdmpi
