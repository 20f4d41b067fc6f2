// The Wait and Test families. A wait works on copies of the handles, since it may run without a slot.
#include "libbdmpi/mpi/calls/completion.hpp"

#include <algorithm>
#include <vector>

namespace bdmpi::calls {

MPI_Request hand_out(Call& call, std::unique_ptr<mpi::Request> request) {
  if (call.comm != nullptr) request->owner = call.comm->shared_from_this();
  return call.runtime().requests.add(std::move(request));
}

namespace core {
namespace {

using Handles = std::span<MPI_Request>;

// A null handle, an inactive request and a standard send need nothing.
uint64_t needed(Call& call, MPI_Request handle) {
  mpi::Request* request = call.runtime().requests.find(handle);
  return request == nullptr ? 0 : request->remaining();
}

mpi::Awaited first_awaited(Call& call, std::span<const MPI_Request> handles) {
  const auto is_pending = [&](MPI_Request handle) { return needed(call, handle) != 0; };
  const auto first = std::ranges::find_if(handles, is_pending);
  if (first == handles.end()) return {};
  mpi::Awaited awaited = call.runtime().requests.find(*first)->awaited();
  awaited.other_requests = static_cast<uint32_t>(std::count_if(first + 1, handles.end(), is_pending));
  return awaited;
}

bool is_awaited(Call& call, MPI_Request handle) {
  const mpi::Request* request = call.runtime().requests.find(handle);
  return request != nullptr && request->active;
}

bool is_ready(Call& call, MPI_Request handle) {
  mpi::Request* request = call.runtime().requests.find(handle);
  return request == nullptr ? handle != MPI_REQUEST_NULL : request->active && request->remaining() == 0;
}

bool all_idle(Call& call, Handles handles) {
  return std::none_of(handles.begin(), handles.end(),
                      [&](MPI_Request handle) { return handle == kSentRequest || is_awaited(call, handle); });
}

// MPI_UNDEFINED if there is none.
int first_ready(Call& call, Handles handles) {
  for (size_t i = 0; i < handles.size(); ++i) {
    if (is_ready(call, handles[i])) return static_cast<int>(i);
  }
  return MPI_UNDEFINED;
}

// Frees the request, or leaves a persistent one inactive, even if it failed.
void finish(Call& call, MPI_Request& handle, MPI_Status* status) {
  if (handle == kSentRequest) {
    handle = MPI_REQUEST_NULL;
    return mpi::set_empty_status(status);
  }
  mpi::Request* request = call.runtime().requests.find(handle);
  if (request == nullptr && std::exchange(handle, MPI_REQUEST_NULL) != MPI_REQUEST_NULL)
    mpi::fail(MPI_ERR_REQUEST, "a request was passed twice");
  if (request == nullptr || !request->active) return mpi::set_idle_status(status);

  request->active = false;
  std::unique_ptr<mpi::Request> freed;
  if (!request->persistent) freed = call.runtime().requests.remove(std::exchange(handle, MPI_REQUEST_NULL));
  try {
    request->conclude(status);
  } catch (const mpi::Error&) {
    call.blame(request->owner);
    throw;
  }
}

// Gives the status that `finish` would.
void peek(Call& call, MPI_Request& handle, MPI_Status* status) {
  if (handle == kSentRequest) return mpi::set_empty_status(status);
  mpi::Request* request = call.runtime().requests.find(handle);
  if (request == nullptr || !request->active) return mpi::set_idle_status(status);
  call.blame(request->owner);
  request->peek(status);
}

using Ending = decltype(&finish);

// Finishes several requests, none of whose errors keeps the others from finishing.
class Batch {
 public:
  Batch(Call& call, MPI_Status* statuses, Ending end) : call_(call), next_status_(statuses), end_(end) {}

  void add(Handles handles, size_t index) {
    MPI_Status* status = next_status_ == nullptr ? nullptr : next_status_++;
    int code = MPI_SUCCESS;
    try {
      end_(call_, handles[index], status);
    } catch (const mpi::Error& error) {
      code = call_.code_for(error);
      if (first_failure_.empty())
        first_failure_ = mpi::text("array_of_requests[", index, "] failed: ", error.what());
    }
    if (status != nullptr) status->MPI_ERROR = code;
  }

  void report() const {
    if (!first_failure_.empty()) throw mpi::Error(MPI_ERR_IN_STATUS, first_failure_);
  }

 private:
  Call& call_;
  MPI_Status* next_status_;
  Ending end_;
  std::string first_failure_;
};

void finish_all(Call& call, Handles handles, MPI_Status* statuses, Ending end = finish) {
  Batch batch(call, statuses, end);
  for (size_t i = 0; i < handles.size(); ++i) batch.add(handles, i);
  batch.report();
}

void finish_ready(Call& call, Handles handles, int* count, int* indices, MPI_Status* statuses,
                  Ending end = finish) {
  Batch batch(call, statuses, end);
  *count = all_idle(call, handles) ? MPI_UNDEFINED : 0;
  for (size_t i = 0; i < handles.size(); ++i) {
    if (!is_ready(call, handles[i])) continue;
    indices[(*count)++] = static_cast<int>(i);
    batch.add(handles, i);
  }
  batch.report();
}

void finish_first_ready(Call& call, Handles handles, int* index, MPI_Status* status, Ending end = finish) {
  *index = first_ready(call, handles);
  MPI_Request none = MPI_REQUEST_NULL;
  end(call, *index == MPI_UNDEFINED ? none : handles[static_cast<size_t>(*index)], status);
}

bool has_ready_or_none(Call& call, Handles handles) {
  return first_ready(call, handles) != MPI_UNDEFINED || all_idle(call, handles);
}

// A wait ends a stretch of the trace, also if it has nothing to wait for.
void trace_wait(const Call& call) {
  if (trace::Recorder* recorder = call.runtime().client.recorder()) recorder->calls().arrive();
}

void wait_for_one(Call& call, Handles handles) {
  trace_wait(call);
  if (has_ready_or_none(call, handles)) return;
  std::vector<MPI_Request> copies(handles.begin(), handles.end());
  call.runtime().wait_until(
      call.site, [&]() -> uint64_t { return has_ready_or_none(call, copies) ? 0 : 1; },
      [&] { return first_awaited(call, copies); });
}

void wait_for_all(Call& call, Handles handles) {
  trace_wait(call);
  std::vector<MPI_Request> pending(handles.begin(), handles.end());
  std::erase_if(pending, [&](MPI_Request handle) { return !is_awaited(call, handle); });
  if (pending.empty()) return;
  // A request that was passed twice would be counted twice, and the rank would sleep through its message.
  std::sort(pending.begin(), pending.end());
  pending.erase(std::unique(pending.begin(), pending.end()), pending.end());
  call.runtime().wait_until(
      call.site,
      [&] {
        uint64_t total = 0;
        std::erase_if(pending, [&](MPI_Request handle) {
          const uint64_t count = needed(call, handle);
          total += count;
          return count == 0;
        });
        return total;
      },
      [&] { return first_awaited(call, pending); });
}

template <class Done>
bool poll(Call& call, Handles handles, Done done) {
  call.runtime().progress();
  const bool found = done();
  mpi::Poll outcome = mpi::Poll::kEmpty;
  if (found) {
    const auto completes = [&](MPI_Request handle) {
      return is_awaited(call, handle) && is_ready(call, handle);
    };
    outcome = std::any_of(handles.begin(), handles.end(), completes) ? mpi::Poll::kCompleted
                                                                     : mpi::Poll::kNothingNew;
  }
  call.runtime().polled(outcome, call.site, [&] { return first_awaited(call, handles); });
  return found;
}

// A poll that completes nothing, whatever it finds.
template <class Done>
int look(Call& call, Handles handles, Done done) {
  call.runtime().progress();
  const bool found = done();
  call.runtime().polled(found ? mpi::Poll::kNothingNew : mpi::Poll::kEmpty, call.site,
                        [&] { return first_awaited(call, handles); });
  return found ? 1 : 0;
}

}  // namespace

void wait(Call& call, MPI_Request* handle, MPI_Status* status) {
  trace_wait(call);
  if (is_awaited(call, *handle)) {
    const MPI_Request copy = *handle;
    call.runtime().wait_until(
        call.site, [&] { return needed(call, copy); },
        [&] {
          return first_awaited(call, {&copy, 1});
        });
  }
  finish(call, *handle, status);
}

void test(Call& call, MPI_Request* handle, int* flag, MPI_Status* status) {
  *flag = poll(call, {handle, 1}, [&] { return needed(call, *handle) == 0; }) ? 1 : 0;
  if (*flag != 0) finish(call, *handle, status);
}

void waitall(Call& call, Handles handles, MPI_Status* statuses) {
  wait_for_all(call, handles);
  finish_all(call, handles, statuses);
}

void testall(Call& call, Handles handles, int* flag, MPI_Status* statuses) {
  const auto done = [&](MPI_Request handle) { return needed(call, handle) == 0; };
  *flag = poll(call, handles, [&] { return std::all_of(handles.begin(), handles.end(), done); }) ? 1 : 0;
  if (*flag != 0) finish_all(call, handles, statuses);
}

void waitany(Call& call, Handles handles, int* index, MPI_Status* status) {
  wait_for_one(call, handles);
  finish_first_ready(call, handles, index, status);
}

void testany(Call& call, Handles handles, int* index, int* flag, MPI_Status* status) {
  *index = MPI_UNDEFINED;
  *flag = poll(call, handles, [&] { return has_ready_or_none(call, handles); }) ? 1 : 0;
  if (*flag != 0) finish_first_ready(call, handles, index, status);
}

void waitsome(Call& call, Handles handles, int* count, int* indices, MPI_Status* statuses) {
  call.runtime().progress();
  wait_for_one(call, handles);
  finish_ready(call, handles, count, indices, statuses);
}

void testsome(Call& call, Handles handles, int* count, int* indices, MPI_Status* statuses) {
  poll(call, handles, [&] { return has_ready_or_none(call, handles); });
  finish_ready(call, handles, count, indices, statuses);
}

void request_get_status_all(Call& call, Handles handles, int* flag, MPI_Status* statuses) {
  const auto done = [&](MPI_Request handle) { return needed(call, handle) == 0; };
  *flag = look(call, handles, [&] { return std::ranges::all_of(handles, done); });
  if (*flag != 0) finish_all(call, handles, statuses, peek);
}

void request_get_status_any(Call& call, Handles handles, int* index, int* flag, MPI_Status* status) {
  *index = MPI_UNDEFINED;
  *flag = look(call, handles, [&] { return has_ready_or_none(call, handles); });
  if (*flag != 0) finish_first_ready(call, handles, index, status, peek);
}

void request_get_status_some(Call& call, Handles handles, int* count, int* indices, MPI_Status* statuses) {
  look(call, handles, [&] { return has_ready_or_none(call, handles); });
  finish_ready(call, handles, count, indices, statuses, peek);
}

}  // namespace core
}  // namespace bdmpi::calls
