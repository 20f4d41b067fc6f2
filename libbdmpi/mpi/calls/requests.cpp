#include "libbdmpi/mpi/calls/requests.hpp"

#include <mutex>
#include <type_traits>
#include <utility>

namespace bdmpi::calls {
namespace {

class Persistent final : public mpi::Request {
 public:
  explicit Persistent(Starter starter) : starter_(std::move(starter)) {
    persistent = true;
    active = false;
  }

  void start(Call& call) {
    started_ = starter_(call);
    active = true;
  }

  mpi::Request* started() { return started_.get(); }

  uint64_t needed() override { return started_ ? started_->needed() : 0; }
  mpi::Awaited awaited() override { return started_ ? started_->awaited() : mpi::Awaited{}; }
  void cancel() override {
    if (started_) started_->cancel();
  }
  void finish(MPI_Status* status) override {
    if (!started_) return mpi::set_empty_status(status);
    std::exchange(started_, nullptr)->finish(status);
  }

 private:
  Starter starter_;
  std::unique_ptr<mpi::Request> started_;
};

class Generalized final : public mpi::Request {
 public:
  struct Callbacks {
    MPI_Grequest_query_function* query;
    MPI_Grequest_free_function* free;
    MPI_Grequest_cancel_function* cancel;
    void* state;
    bool fortran = false;  // They take everything by address, and return their code through a last argument.
  };

  Generalized(Client& client, const Callbacks& given) : callbacks(given), client_(client) {}

  uint64_t needed() override { return complete ? 0 : 1; }
  void peek(MPI_Status* status) override { check("query_fn", query(status)); }

  void cancel() override {
    int flag = complete ? 1 : 0;
    check("cancel_fn",
          callbacks.fortran ? run_fortran(callbacks.cancel, &flag) : run(callbacks.cancel, flag));
  }

  void finish(MPI_Status* status) override {
    const int code = query(status);
    release();
    check("query_fn", code);
  }

  void release() { check("free_fn", callbacks.fortran ? run_fortran(callbacks.free) : run(callbacks.free)); }

  Callbacks callbacks;
  bool complete = false;
  bool freed = false;  // The handle stays in use, for MPI_Grequest_complete alone.

 private:
  // A callback may call MPI, and another thread may free the request meanwhile.
  template <class Function, class... Arguments>
  std::invoke_result_t<Function*, void*, Arguments...> run(Function* function, Arguments... arguments) {
    struct Unlocked {
      Client& client;
      void lock() { client.unlock(); }
      void unlock() { client.lock(); }
    } unlocked{client_};
    void* const state = callbacks.state;
    const std::lock_guard guard(unlocked);
    return function(state, arguments...);
  }

  template <class Function, class... Arguments>
  int run_fortran(Function* function, Arguments... arguments) {
    int code = MPI_SUCCESS;
    run(reinterpret_cast<void (*)(void*, Arguments..., int*)>(reinterpret_cast<void (*)()>(function)),
        arguments..., &code);
    return code;
  }

  int query(MPI_Status* status) {
    MPI_Status own{};
    mpi::set_empty_status(&own);
    const int code = callbacks.fortran ? run_fortran(callbacks.query, &own) : run(callbacks.query, &own);
    mpi::copy_status(status, own);
    return code;
  }

  static void check(const char* callback, int code) {
    if (code == MPI_SUCCESS) return;
    const int error_class = mpi::class_of_code(code);
    mpi::fail(error_class > 0 ? error_class : MPI_ERR_OTHER, "the request's ", callback, " returned ", code);
  }

  Client& client_;
};

template <class Kind>
Kind* find(Call& call, MPI_Request handle) {
  return dynamic_cast<Kind*>(call.runtime().requests.find(handle));
}

void release_generalized(Call& call, MPI_Request handle) {
  const std::unique_ptr<mpi::Request> request = call.runtime().requests.remove(handle);
  static_cast<Generalized&>(*request).release();
}

// `index` is negative for the argument of MPI_Start.
void start_one(Call& call, MPI_Request handle, int index) {
  auto* request = find<Persistent>(call, handle);
  if (request != nullptr) call.blame(request->owner);
  if (request == nullptr || request->active) {
    mpi::fail(MPI_ERR_REQUEST, index < 0 ? mpi::text("request") : mpi::text("array_of_requests[", index, "]"),
              request == nullptr ? " is not a persistent request" : " is active; complete it first");
  }
  request->start(call);
}

}  // namespace

MPI_Request hand_out_persistent(Call& call, Starter starter) {
  return hand_out(call, std::unique_ptr<mpi::Request>(std::make_unique<Persistent>(std::move(starter))));
}

mpi::Request* started_round(Call& call, check::Handle handle) {
  auto* request = find<Persistent>(call, handle.value);
  if (request == nullptr) mpi::fail(MPI_ERR_REQUEST, handle.name, " is not a persistent request");
  call.blame(request->owner);
  return request->started();
}

MPI_Request check::request_value(Call& call, Handle handle) {
  return *request(call, {&handle.value, handle.name});
}

namespace core {

void start(Call& call, MPI_Request* handle) {
  start_one(call, *handle, -1);
  call.runtime().yield_if_backlogged(call.site);
}

void startall(Call& call, std::span<MPI_Request> handles) {
  for (size_t i = 0; i < handles.size(); ++i) start_one(call, handles[i], static_cast<int>(i));
  call.runtime().yield_if_backlogged(call.site);
}

void cancel(Call& call, MPI_Request* handle) {
  if (*handle == MPI_REQUEST_NULL) mpi::fail(MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");
  if (*handle == kSentRequest) return;
  mpi::Request& request = *call.runtime().requests.find(*handle);
  call.blame(request.owner);
  if (!request.active) mpi::fail(MPI_ERR_REQUEST, "request is not active");
  request.cancel();
}

void test_cancelled(Call& /*call*/, const MPI_Status* status, int* flag) {
  if (status == MPI_STATUS_IGNORE) mpi::fail(MPI_ERR_ARG, "status is MPI_STATUS_IGNORE");
  *flag = mpi::is_cancelled(*status) ? 1 : 0;
}

void status_set_cancelled(Call& /*call*/, MPI_Status* status, int flag) {
  if (status == MPI_STATUS_IGNORE) mpi::fail(MPI_ERR_ARG, "status is MPI_STATUS_IGNORE");
  mpi::set_cancelled(status, flag != 0);
}

void request_free(Call& call, MPI_Request* handle) {
  if (*handle == MPI_REQUEST_NULL) mpi::fail(MPI_ERR_REQUEST, "request is MPI_REQUEST_NULL");
  const MPI_Request freed = std::exchange(*handle, MPI_REQUEST_NULL);
  if (freed == kSentRequest) return;
  auto* generalized = find<Generalized>(call, freed);
  if (generalized == nullptr) return call.runtime().adopt(call.runtime().requests.remove(freed));
  generalized->freed = true;
  if (generalized->complete) release_generalized(call, freed);
}

void request_get_status(Call& call, MPI_Request handle, int* flag, MPI_Status* status) {
  mpi::Runtime& runtime = call.runtime();
  runtime.progress();
  mpi::Request* request = runtime.requests.find(handle);
  *flag = request == nullptr || request->remaining() == 0 ? 1 : 0;
  if (*flag != 0 && request != nullptr && request->active) {
    call.blame(request->owner);
    request->peek(status);
  } else if (*flag != 0) {
    mpi::set_idle_status(status);
  }
  runtime.polled(*flag != 0 ? mpi::Poll::kNothingNew : mpi::Poll::kEmpty, call.site);
}

void grequest_start(Call& call, MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                    MPI_Grequest_cancel_function* cancel, void* state, MPI_Request* handle) {
  const Generalized::Callbacks callbacks{query, free, cancel, state};
  *handle = call.runtime().requests.add(std::make_unique<Generalized>(call.runtime().client, callbacks));
}

void grequest_complete(Call& call, MPI_Request handle) {
  auto* request = find<Generalized>(call, handle);
  if (request == nullptr) mpi::fail(MPI_ERR_REQUEST, "request is not a generalized request");
  if (std::exchange(request->complete, true)) mpi::fail(MPI_ERR_REQUEST, "request is complete already");
  if (request->freed) return release_generalized(call, handle);
  call.runtime().client.notify_self();
}

}  // namespace core
}  // namespace bdmpi::calls

// MPICH's Fortran library calls this after MPI_Grequest_start.
extern "C" BDMPI_EXPORT void MPII_Grequest_set_lang_f77(MPI_Request handle) {
  using namespace bdmpi::calls;
  enter("MPI_Grequest_start", bdmpi::CallSite{}, [&](Call& call) {
    call.begin();
    if (auto* request = find<Generalized>(call, handle)) request->callbacks.fortran = true;
  });
}
