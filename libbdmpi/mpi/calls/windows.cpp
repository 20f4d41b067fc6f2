// Making and freeing windows, and their memory.
#include "libbdmpi/mpi/calls/windows.hpp"

#include <system_error>

#include "libbdmpi/mpi/calls/communicators.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/window/window.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;
using mpi::window::Part;

constexpr uint64_t kAlignment = 64;

// The standard's hints with their defaults. They are remembered, and only alloc_shared_noncontig is acted on.
constexpr std::array<std::pair<const char*, const char*>, 7> kHints{
    {{"no_locks", "false"},
     {"accumulate_ordering", "rar,raw,war,waw"},
     {"accumulate_ops", "same_op_no_op"},
     {"same_size", "false"},
     {"same_disp_unit", "false"},
     {"alloc_shared_noncontig", "false"},
     {"alloc_shm", "false"}}};

// Never destroyed, since a program may free a window in an exit handler.
mpi::HandleTable<std::shared_ptr<Window>, MPI_WIN_NULL>& windows() {
  static auto* const table = new mpi::HandleTable<std::shared_ptr<Window>, MPI_WIN_NULL>;
  return *table;
}

template <class T>
std::vector<T> gather_from_all(Call& call, Comm& comm, T own) {
  std::vector<T> all(comm.group->size());
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_allgather(call.runtime(), comm, mpi::CollectiveKind::kAllgather,
                                           mpi::bytes_of(&own), {mpi::bytes_of(all.data()), sizeof(T)}));
  return all;
}

std::shared_ptr<Window> begin_window(Call& call, Comm& comm, int flavor, const Info& hints) {
  auto window = std::make_shared<Window>(call.runtime(), private_duplicate(call, comm), flavor);
  window->comm->errhandler = {};
  for (const auto& [key, value] : kHints) window->hints.set(key, value);
  core::win_set_info(call, *window, hints);
  return window;
}

MPI_Win hand_out_window(std::shared_ptr<Window> window, Part own) {
  Window& made = *window;
  const MPI_Win handle = made.comm->handle = windows().add(std::move(window));
  set_window_attributes(handle, made.target().base(), own.bytes, static_cast<int>(own.unit), made.flavor,
                        MPI_WIN_UNIFIED);
  return handle;
}

uint64_t alignment_of(const Info& hints) {
  const std::string* text = hints.find("mpi_minimum_memory_alignment");
  const uint64_t asked = text != nullptr ? std::strtoull(text->c_str(), nullptr, 10) : 0;
  return (asked & (asked - 1)) == 0 && asked <= kGiB ? std::max(asked, kAlignment) : kAlignment;
}

// Runs `step`, and fails on every member if it fails on any, so that none is left waiting.
void together(Call& call, Comm& comm, mpi::FunctionRef<void()> step) {
  std::string cause;
  try {
    step();
  } catch (const std::system_error& error) {
    cause = error.what();
  }
  const std::vector<char> failed = gather_from_all<char>(call, comm, cause.empty() ? 0 : 1);
  if (!cause.empty()) fail(MPI_ERR_NO_MEM, cause);
  const auto first = std::find(failed.begin(), failed.end(), 1);
  if (first != failed.end())
    fail(MPI_ERR_NO_MEM, "rank ", first - failed.begin(), " could not get the memory");
}

void share_region(Call& call, Window& window, uint64_t bytes) {
  Client& client = call.runtime().client;
  const bool creates = window.comm->group->rank() == 0;
  heap::SharedRegion::Ticket ticket;
  together(call, *window.comm, [&] {
    if (!creates) return;
    window.shared = std::make_unique<heap::SharedRegion>(client.segment(),
                                                         client.rank() - client.config().first_rank(), bytes);
    ticket = window.shared->ticket();
  });
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_bcast(call.runtime(), *window.comm, mpi::bytes_of(&ticket), 0));
  together(call, *window.comm, [&] {
    if (!creates) window.shared = std::make_unique<heap::SharedRegion>(ticket, bytes);
  });
  window.shared->end_joining();
}

void expect_dynamic(const Window& window) {
  if (window.flavor != MPI_WIN_FLAVOR_DYNAMIC)
    fail(MPI_ERR_RMA_FLAVOR, "win was not made by Win_create_dynamic");
}

}  // namespace

namespace check {

Window& window(Call& call, Handle handle) {
  Window* found = windows().find(handle.value);
  if (found == nullptr) {
    fail(MPI_ERR_WIN, handle.name, handle.value == MPI_WIN_NULL ? " is MPI_WIN_NULL" : " is not a window");
  }
  call.comm = found->comm.get();
  return *found;
}

Comm& window_comm(Call& call, Handle handle) { return *window(call, handle).comm; }

int64_t window_size(Call& /*call*/, Count size) {
  if (size.value < 0) fail(MPI_ERR_SIZE, size.name, " is ", size.value, ", which is negative");
  return size.value;
}

int64_t window_unit(Call& /*call*/, Count unit) {
  if (unit.value <= 0) fail(MPI_ERR_DISP, unit.name, " is ", unit.value, ", which is not positive");
  return unit.value;
}

}  // namespace check

namespace core {

void win_create(Call& call, Comm& comm, void* base, int64_t size, int64_t unit, const Info& hints,
                MPI_Win* made) {
  if (base == nullptr && size != 0) fail(MPI_ERR_ARG, "base is NULL, though size is ", size);
  const auto window = begin_window(call, comm, MPI_WIN_FLAVOR_CREATE, hints);
  window->target().set_memory(static_cast<std::byte*>(base), size);
  window->parts = gather_from_all(call, *window->comm, Part{size, unit});
  *made = hand_out_window(window, {size, unit});
}

void win_allocate(Call& call, Comm& comm, int64_t size, int64_t unit, const Info& hints, void* base,
                  MPI_Win* made) {
  const auto window = begin_window(call, comm, MPI_WIN_FLAVOR_ALLOCATE, hints);
  void* memory = nullptr;
  const bool has_memory = size == 0 || posix_memalign(&memory, alignment_of(hints), size) == 0;
  window->allocation.reset(memory);
  window->target().set_memory(static_cast<std::byte*>(memory), size);
  window->parts = gather_from_all(call, *window->comm, Part{has_memory ? size : -1, unit});
  for (size_t rank = 0; rank < window->parts.size(); ++rank) {
    if (window->parts[rank].bytes < 0) fail(MPI_ERR_NO_MEM, "rank ", rank, " cannot allocate its size");
  }
  *static_cast<void**>(base) = memory;
  *made = hand_out_window(window, {size, unit});
}

void win_allocate_shared(Call& call, Comm& comm, int64_t size, int64_t unit, const Info& hints, void* base,
                         MPI_Win* made) {
  if (comm.group->nodes() > 1) {
    fail(MPI_ERR_RMA_SHARED, "comm spans ", comm.group->nodes(),
         " nodes; split it with Comm_split_type and MPI_COMM_TYPE_SHARED");
  }
  const auto window = begin_window(call, comm, MPI_WIN_FLAVOR_SHARED, hints);
  window->parts = gather_from_all(call, *window->comm, Part{size, unit});
  const std::vector<char> allow_gaps = gather_from_all<char>(
      call, *window->comm, *window->hints.find("alloc_shared_noncontig") == "true" ? 1 : 0);
  const bool has_gaps = std::find(allow_gaps.begin(), allow_gaps.end(), 0) == allow_gaps.end();

  std::vector<uint64_t> offsets;
  uint64_t total = 0;
  for (const Part& part : window->parts) {
    offsets.push_back(total);
    total += round_up(part.bytes, has_gaps ? kPageBytes : 1);
    if (total > INT64_MAX) fail(MPI_ERR_NO_MEM, "the sizes add up to more than can be addressed");
  }
  if (total != 0) share_region(call, *window, total);
  for (size_t rank = 0; rank < offsets.size(); ++rank) {
    const bool has_no_place = total == 0 || (has_gaps && window->parts[rank].bytes == 0);
    window->segments.push_back(has_no_place ? nullptr : window->shared->data() + offsets[rank]);
  }
  std::byte* own = window->segments[window->comm->group->rank()];
  window->target().set_memory(own, size);
  window->barrier(call.site);
  *static_cast<void**>(base) = own;
  *made = hand_out_window(window, {size, unit});
}

void win_create_dynamic(Call& call, Comm& comm, const Info& hints, MPI_Win* made) {
  *made = hand_out_window(begin_window(call, comm, MPI_WIN_FLAVOR_DYNAMIC, hints), {0, 1});
}

void win_free(Call& call, MPI_Win* handle) {
  Window& window = check::window(call, {*handle, "win"});
  window.expect_no_epoch();
  delete_attributes(call, *handle);
  window.barrier(call.site);
  window.target().catch_up();
  call.comm = nullptr;
  windows().remove(std::exchange(*handle, MPI_WIN_NULL));
}

void win_shared_query(Call& /*call*/, Window& window, int rank, MPI_Aint* size, CountOut unit, void* base) {
  const mpi::Group& group = *window.comm->group;
  if (window.flavor == MPI_WIN_FLAVOR_DYNAMIC) fail(MPI_ERR_RMA_FLAVOR, "win is a dynamic window");
  if (rank == MPI_PROC_NULL) {
    const auto first =
        std::find_if(window.parts.begin(), window.parts.end(), [](Part part) { return part.bytes > 0; });
    rank = first == window.parts.end() ? 0 : static_cast<int>(first - window.parts.begin());
  }
  std::byte* own = rank == group.rank() ? window.target().base() : nullptr;
  std::byte* address = window.segments.empty() ? own : window.segments[rank];
  *size = address != nullptr ? window.parts[rank].bytes : 0;
  unit.set(window.parts[rank].unit);
  *static_cast<void**>(base) = address;
}

void win_attach(Call& /*call*/, Window& window, void* base, int64_t size) {
  expect_dynamic(window);
  window.target().attach(base, size);
}

void win_detach(Call& /*call*/, Window& window, const void* base) {
  expect_dynamic(window);
  window.target().detach(base);
}

void win_set_info(Call& /*call*/, Window& window, const Info& hints) {
  for (const auto& [key, value] : hints.entries) {
    if (window.hints.find(key) != nullptr) window.hints.set(key, value);
  }
}

void win_get_info(Call& /*call*/, Window& window, MPI_Info* hints) { *hints = hand_out(window.hints); }

}  // namespace core
}  // namespace bdmpi::calls
