#include "libbdmpi/mpi/calls/buffers.hpp"

#include <cstring>
#include <vector>

namespace bdmpi::calls {
namespace {

using mpi::AttachedBuffer;

// Never destroyed: a program may call MPI from its own exit handlers.
std::vector<std::weak_ptr<Comm>>& sessions_with_buffers() {
  static auto* const all = new std::vector<std::weak_ptr<Comm>>;
  return *all;
}

bool is_automatic(const void* buffer) { return reinterpret_cast<intptr_t>(buffer) == mpi::kBufferAutomatic; }

void attach(AttachedBuffer& attached, void* buffer, int64_t bytes) {
  if (is_automatic(buffer)) bytes = 0;
  if (bytes < 0) mpi::fail(MPI_ERR_ARG, "size is ", bytes, ", which is negative");
  if (buffer == nullptr && bytes > 0) mpi::fail(MPI_ERR_BUFFER, "buffer is null");
  if (attached && (!attached->empty() || is_automatic(attached->data()))) {
    mpi::fail(MPI_ERR_BUFFER, "a buffer is attached already; detach it first");
  }
  attached.emplace(static_cast<std::byte*>(buffer), static_cast<size_t>(bytes));
}

void detach(AttachedBuffer& attached, void* address_out, CountOut bytes) {
  const auto buffer = std::exchange(attached, std::nullopt).value_or(std::span<std::byte>());
  void* const address = buffer.data();
  std::memcpy(address_out, &address, sizeof address);
  bytes.set(static_cast<int64_t>(buffer.size()));
}

}  // namespace

// All sessions share one runtime, so the buffer of any serves every communicator.
void check_attached(const mpi::Runtime& runtime, const Comm& comm, uint64_t bytes) {
  std::optional<uint64_t> largest;
  const auto consider = [&](const AttachedBuffer& buffer) {
    if (buffer)
      largest = std::max(largest.value_or(0), is_automatic(buffer->data()) ? bytes : buffer->size());
  };
  consider(comm.attached);
  if (!largest) {
    consider(runtime.attached);
    for (const std::weak_ptr<Comm>& each : sessions_with_buffers()) {
      if (const std::shared_ptr<Comm> session = each.lock()) consider(session->attached);
    }
  }
  if (!largest) mpi::fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
  if (bytes > *largest) {
    mpi::fail(MPI_ERR_BUFFER, "count and datatype make ", bytes, " bytes, but the attached buffer has ",
              *largest);
  }
}

namespace core {

void buffer_attach(Call& call, void* buffer, int64_t bytes) {
  attach(call.runtime().attached, buffer, bytes);
}

void buffer_detach(Call& call, void* address_out, CountOut bytes) {
  detach(call.runtime().attached, address_out, bytes);
}

void comm_attach_buffer(Call& /*call*/, Comm& comm, void* buffer, int64_t bytes) {
  attach(comm.attached, buffer, bytes);
}

void session_attach_buffer(Call& /*call*/, Comm& session, void* buffer, int64_t bytes) {
  attach(session.attached, buffer, bytes);
  std::erase_if(sessions_with_buffers(),
                [&](const auto& each) { return each.expired() || each.lock().get() == &session; });
  sessions_with_buffers().push_back(session.weak_from_this());
}

void comm_detach_buffer(Call& /*call*/, Comm& comm, void* address_out, CountOut bytes) {
  detach(comm.attached, address_out, bytes);
}

}  // namespace core
}  // namespace bdmpi::calls
