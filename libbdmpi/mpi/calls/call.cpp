#include "libbdmpi/mpi/calls/call.hpp"

#include <unistd.h>

#include <cstdio>

#include "libbdmpi/abi/interface.hpp"
#include "libbdmpi/node/abandonment.hpp"

namespace bdmpi::calls {
namespace {

constexpr const char* kSpawnAdvice =
    "; start every process with bdmpiexec (for an MPIPoolExecutor, run python -m mpi4py.futures on 2 or more "
    "ranks)";

}  // namespace

void abort_job(int code, std::string_view reason) {
  if (mpi::Runtime* runtime = the_runtime.load()) runtime->client.abort(code, reason);
  std::fflush(nullptr);
  std::fprintf(stderr, "libbdmpi: this process %.*s\n", static_cast<int>(reason.size()), reason.data());
  _exit(code % 256 == 0 ? 1 : code);
}

void Call::fail_outside_mpi() const {
  mpi::fail(MPI_ERR_OTHER,
            runtime_ == nullptr ? "MPI_Init has not been called" : "MPI_Finalize has been called");
}

int Call::code_for(const std::exception& failure) {
  const auto* error = dynamic_cast<const mpi::Error*>(&failure);
  if (error == nullptr) abort_job(1, mpi::text("failed in ", name, ": ", failure.what()));
  return mpi::make_error_code(name, *error);
}

int Call::raise(int code) {
  mpi::Errhandler::Action action;
  int object = mpi::kNoFile;
  if (runtime_ != nullptr && !is_finalized.load()) {
    runtime_->had_error = true;
    lock();
    const mpi::Communicators& all = runtime_->communicators;
    if (comm == nullptr && file_handler_ != nullptr) {
      action = file_handler_->action();
    } else {
      // MPI 4 raises errors that have no communicator on SELF; earlier programs expect them on WORLD.
      if (comm == nullptr) comm = all.self().errhandler.is_default() ? &all.world() : &all.self();
      // MPICH gives WORLD the errors of any object for which no handler was chosen.
      if (abi::speaks_mpich && !comm->errhandler.was_chosen()) comm = &all.world();
      action = comm->errhandler.action();
      object = comm->handle;
    }
  }
  unlock();
  if (action.function != nullptr) return action.call(object, code);
  if (action.is_fatal) {
    abort_job(std::max(mpi::class_of_code(code), 1),
              mpi::text("had an MPI error: ", mpi::string_of_code(code)));
  }
  return code;
}

int unsupported(const char* name, MPI_Comm comm) {
  return enter(name, CallSite{}, [&](Call& call) {
    if (the_runtime.load() != nullptr && !is_finalized.load()) {
      call.begin();
      call.comm = call.runtime().communicators.find(comm);
      watch_when_thread_ends(call.runtime().client, name);
    }
    mpi::fail(MPI_ERR_UNSUPPORTED_OPERATION, "BDMPI does not implement this call",
              std::string_view(name).starts_with("MPI_Comm_spawn") ? kSpawnAdvice : "");
  });
}

}  // namespace bdmpi::calls
