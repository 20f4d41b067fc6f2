// Starting and ending MPI, threads, clocks, names and critical sections.
#include "libbdmpi/mpi/calls/environment.hpp"

#include <pthread.h>
#include <sys/utsname.h>

#include <chrono>
#include <cstdio>
#include <ctime>

#include "libbdmpi/abi/interface.hpp"
#include "libbdmpi/abi/loader.hpp"
#include "libbdmpi/mpi/calls/attributes.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::calls {
namespace {

// MPI_Init and each session count as a user of the runtime.
std::mutex users_mutex;
int users = 0;

}  // namespace

void begin_using_mpi(bool threaded) {
  const std::lock_guard lock(users_mutex);
  mpi::Runtime* runtime = the_runtime.load();
  if (runtime == nullptr) {
    if (const std::string conflict = abi::interface_conflict(); !conflict.empty()) abort_job(1, conflict);
    abi::end_preloading();
    std::fflush(stdout);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    runtime = new mpi::Runtime;
  }
  Client& client = runtime->client;
  if (threaded) client.allow_threads();
  client.segment().rank(client.rank() - client.config().first_rank()).stage = Stage::kInitialized;
  ++users;
  is_finalized = false;
  the_runtime = runtime;
}

void end_using_mpi(Call& call) {
  const std::lock_guard lock(users_mutex);
  if (--users > 0) return;
  call.runtime().client.finalize();
  is_finalized = true;
}

}  // namespace bdmpi::calls

namespace bdmpi::calls::core {
namespace {

std::atomic<bool> init_was_called;
std::atomic<bool> finalize_was_called;

int thread_level = MPI_THREAD_SINGLE;
pthread_t main_thread;
int critical_depth = 0;

void copy_string(std::string_view from, char* to, size_t capacity, int* length) {
  const size_t copied = from.copy(to, capacity - 1);
  to[copied] = '\0';
  *length = static_cast<int>(copied);
}

}  // namespace

void init(Call& call) {
  int provided = 0;
  init_thread(call, MPI_THREAD_SINGLE, &provided);
}

void init_thread(Call& /*call*/, int required, int* provided) {
  if (init_was_called) mpi::fail(MPI_ERR_OTHER, "MPI has been initialized before");
  if (required < MPI_THREAD_SINGLE || required > MPI_THREAD_MULTIPLE) {
    mpi::fail(MPI_ERR_ARG, "required is ", required, ", which is not a thread level");
  }
  begin_using_mpi(required == MPI_THREAD_MULTIPLE);
  *provided = thread_level = required;
  main_thread = pthread_self();
  init_was_called = true;
}

void finalize(Call& call) {
  if (!init_was_called || finalize_was_called) {
    mpi::fail(MPI_ERR_OTHER,
              init_was_called ? "MPI_Finalize has been called" : "MPI_Init has not been called");
  }
  mpi::Runtime& runtime = call.runtime();
  delete_last_attributes(call);
  while (critical_depth > 0) exitcritical(call);
  mpi::run_collective(
      runtime, call.site,
      mpi::start_barrier(runtime, runtime.communicators.world(), mpi::CollectiveKind::kFinalize));
  if (!runtime.had_error && users == 1) mpi::expect_no_stray_collective(runtime);
  finalize_was_called = true;
  end_using_mpi(call);
}

void initialized(Call& /*call*/, int* flag) { *flag = init_was_called ? 1 : 0; }
void finalized(Call& /*call*/, int* flag) { *flag = finalize_was_called ? 1 : 0; }

void abort(Call& call, int code) { abort_job(code, mpi::text("called ", call.name, " with code ", code)); }

void query_thread(Call& /*call*/, int* provided) { *provided = thread_level; }
void is_thread_main(Call& /*call*/, int* flag) {
  *flag = pthread_equal(main_thread, pthread_self()) != 0 ? 1 : 0;
}

void get_processor_name(Call& /*call*/, char* name, int* length) {
  utsname host{};
  if (uname(&host) != 0) sys::throw_errno("cannot read the host's name");
  copy_string(host.nodename, name, MPI_MAX_PROCESSOR_NAME, length);
}

// Open MPI's header says 3.1, and a program of its would not know the calls of a later version.
void get_version(Call& /*call*/, int* version, int* subversion) {
  const Interface interface = abi::interface_in_use().value_or(Interface::kMpich);
  std::tie(*version, *subversion) = interface == Interface::kOpenMpi ? std::pair(3, 1)
                                    : interface == Interface::kStandard
                                        ? std::pair(5, 0)
                                        : std::pair(MPI_VERSION, MPI_SUBVERSION);
}

void get_library_version(Call& /*call*/, char* version, int* length) {
  const Interface interface = abi::interface_in_use().value_or(Interface::kMpich);
  const char* name = interface == Interface::kMpich ? "MPICH " MPICH_VERSION : name_of(interface);
  copy_string(mpi::text("BDMPI " BDMPI_RELEASE ", with the binary interface of ", name), version,
              MPI_MAX_LIBRARY_VERSION_STRING, length);
}

double wtime() { return std::chrono::duration<double>(Clock::now().time_since_epoch()).count(); }

double wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return static_cast<double>(resolution.tv_sec) + static_cast<double>(resolution.tv_nsec) * 1e-9;
}

int pcontrol() { return MPI_SUCCESS; }

void entercritical(Call& call) {
  ++critical_depth;
  call.runtime().enter_critical(call.site);
}

void exitcritical(Call& call) {
  if (critical_depth == 0) mpi::fail(MPI_ERR_OTHER, "this rank is not in the critical section");
  --critical_depth;
  call.runtime().client.exit_critical();
}

}  // namespace bdmpi::calls::core
