// One call of the API, from its binding to its return code: the lock, and where its errors go.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include "libbdmpi/mpi/op.hpp"
#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::calls {

// Set once, by Init. It is never destroyed, since a program may call Finalize from an exit handler.
inline std::atomic<mpi::Runtime*> the_runtime;
inline std::atomic<bool> is_finalized;

class Call {
 public:
  Call(const char* call_name, CallSite place)
      : name(call_name), site(place), runtime_(the_runtime.load(std::memory_order_acquire)) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { unlock(); }

  // Takes the lock. Throws Error before Init and after Finalize.
  void begin() {
    if (runtime_ == nullptr || is_finalized.load(std::memory_order_relaxed)) fail_outside_mpi();
    if (runtime_->client.recorder() != nullptr && !mpi::in_user_op && !locked_) trace::enter_call(name, site);
    lock();
    runtime_->call_name = name;
  }

  mpi::Runtime& runtime() const { return *runtime_; }

  // Sends this call's errors to a request's communicator, which may have lost its handle.
  void blame(std::shared_ptr<mpi::Comm> owner) {
    comm = owner.get();
    blamed_ = std::move(owner);
  }

  // Runs a callback of the program's, which may call MPI, and returns its result.
  template <class Callback>
  auto unlocked(Callback callback) {
    struct Relock {
      ~Relock() {
        if (call.locked_) call.runtime_->client.lock();
      }
      Call& call;
    };
    if (locked_) runtime_->client.unlock();
    const Relock relock{*this};
    return callback();
  }

  // The error code for an Error. Any other exception ends the job.
  int code_for(const std::exception& failure);

  // Sends this call's errors to the handler of MPI_FILE_NULL for as long as `comm` is null.
  void blame_file_null(const mpi::Errhandler& handler) { file_handler_ = &handler; }

  // Runs the error handler of `comm`, or of the process if there is none. Gives up the lock. Returns the
  // code, which the handler may have changed, as in MPICH.
  int raise(int code);

  const char* const name;
  const CallSite site;
  mpi::Comm* comm = nullptr;  // The checks set it.

 private:
  [[noreturn]] void fail_outside_mpi() const;

  void lock() {
    if (!mpi::in_user_op && !std::exchange(locked_, true)) runtime_->client.lock();
  }
  void unlock() {
    if (!locked_) return;
    blamed_.reset();
    locked_ = false;
    runtime_->client.unlock();
  }

  mpi::Runtime* runtime_;
  std::shared_ptr<mpi::Comm> blamed_;
  const mpi::Errhandler* file_handler_ = nullptr;
  bool locked_ = false;
};

// Ends the job, or before Init this process. `reason` completes "rank 3 ...".
[[noreturn]] void abort_job(int code, std::string_view reason);

// The body of every binding.
template <class Body>
int enter(const char* name, CallSite site, Body body) {
  Call call(name, site);
  int code = MPI_SUCCESS;
  try {
    body(call);
    return MPI_SUCCESS;
  } catch (const std::exception& failure) {
    code = call.code_for(failure);
  }
  return call.raise(code);
}

// The body of a call that BDMPI lacks.
int unsupported(const char* name, MPI_Comm comm);

}  // namespace bdmpi::calls
