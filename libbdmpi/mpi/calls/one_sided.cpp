// Accesses to windows and their synchronisation: what the checks of single arguments cannot see.
#include "libbdmpi/mpi/calls/one_sided.hpp"

#include "libbdmpi/mpi/window/window.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;
using mpi::window::Access;
using mpi::window::Gate;

constexpr int kAssertions =
    MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;

// Data counts in the direction in which it moves.
void count_traffic(trace::Recorder& recorder, const Window& window, const Access& access) {
  const auto target = static_cast<uint64_t>(window.comm->group->world_rank(access.target));
  const mpi::window::Effect& effect = access.effect;
  if (effect.op != MPI_NO_OP)
    recorder.count({trace::Traffic::kOneSided, false, target, 1, 1, effect.operand_bytes()});
  if (effect.fetches) recorder.count({trace::Traffic::kOneSided, true, target, 1, 1, effect.bytes});
}

void run(Call& call, Window& window, const Access& access, MPI_Request* request) {
  std::unique_ptr<mpi::Request> pending;
  if (access.target != MPI_PROC_NULL) {
    pending = window.access(call.site, access, request != nullptr);
    if (auto* recorder = call.runtime().client.recorder()) count_traffic(*recorder, window, access);
  }
  if (request != nullptr) *request = pending ? hand_out(call, std::move(pending)) : kSentRequest;
}

void expect_fit(const Place& place, const Buffer& from, const char* source, const Buffer& into,
                const char* sink) {
  if (place.rank == MPI_PROC_NULL || from.bytes() <= into.bytes()) return;
  fail(MPI_ERR_TRUNCATE, source, "_count and ", source, "_datatype make ", from.bytes(), " bytes, but ", sink,
       "_count and ", sink, "_datatype only ", into.bytes());
}

bool is_integer(const Datatype& type) {
  return type.element == mpi::Element::kSigned || type.element == mpi::Element::kUnsigned;
}

// The standard wants one datatype, but programs mix such as MPI_LONG and MPI_UINT64_T.
bool has_same_bits(const Datatype& first, const Datatype& second) {
  return first.size == second.size &&
         (first.element == second.element || (is_integer(first) && is_integer(second)));
}

MPI_Op checked_op(MPI_Op op, const Buffer& operand, const Place& place) {
  if (op == MPI_REPLACE || op == MPI_NO_OP) return op;
  if (mpi::op_name(op) == nullptr) fail(MPI_ERR_OP, "op is not a predefined operation");
  if (place.rank == MPI_PROC_NULL || operand.bytes() == 0) return op;
  const Datatype* basic = place.memory.type->basic;
  if (basic == nullptr) fail(MPI_ERR_TYPE, "target_datatype is not made of one predefined datatype");
  if (operand.type->basic == nullptr || !has_same_bits(*operand.type->basic, *basic)) {
    fail(MPI_ERR_TYPE, "origin_datatype is not made of ", basic->name, ", as target_datatype is");
  }
  if (mpi::find_accumulate_kernel(op, *basic) == nullptr) {
    fail(MPI_ERR_OP, "op is ", mpi::op_name(op), ", which does not apply to ", basic->name);
  }
  return op;
}

std::vector<int> ranks_in(const Window& window, const mpi::Group& group) {
  std::vector<int> ranks;
  for (int member = 0; member < group.size(); ++member) {
    ranks.push_back(window.comm->group->rank_of(group.world_rank(member)));
    if (ranks.back() == MPI_UNDEFINED) fail(MPI_ERR_GROUP, "rank ", member, " of group is not in the window");
  }
  return ranks;
}

}  // namespace

namespace check {

Place target(Call& call, Handle handle, Arg<int> rank, Count displacement, Count count, Handle datatype) {
  const Window& reached = window(call, handle);
  // Any address but NULL will do for the checks of a buffer.
  Place place{destination(call, rank), data(call, {&reached, "target"}, count, datatype)};
  if (place.rank == MPI_PROC_NULL || place.memory.bytes() == 0) return place;

  int64_t offset = displacement.value;
  if (reached.flavor != MPI_WIN_FLAVOR_DYNAMIC) {
    if (offset < 0) fail(MPI_ERR_DISP, displacement.name, " is ", offset, ", which is negative");
    const mpi::window::Part& part = reached.parts[place.rank];
    const Datatype::Span span = place.memory.type->span(place.memory.count);
    if (__builtin_mul_overflow(offset, part.unit, &offset) || span.first < -offset ||
        span.last > part.bytes - offset) {
      fail(MPI_ERR_RMA_RANGE, displacement.name, " is ", displacement.value,
           ", so the data does not lie within the ", part.bytes, " bytes of rank ", place.rank, "'s window");
    }
  }
  place.memory.base = reinterpret_cast<std::byte*>(offset);
  return place;
}

Buffer operand(Call& call, Pointer buffer, Count count, Handle datatype, Handle op) {
  return op.value == MPI_NO_OP ? Buffer{} : data(call, buffer, count, datatype);
}

int assertions(Call& /*call*/, Arg<int> given) {
  if ((given.value & ~kAssertions) != 0) {
    fail(MPI_ERR_ASSERT, given.name, " is ", given.value, ", which is not made of MPI_MODE_ assertions");
  }
  return given.value;
}

}  // namespace check

namespace core {

void put(Call& call, Window& window, const Buffer& data, const Place& place, MPI_Request* request) {
  expect_fit(place, data, "origin", place.memory, "target");
  run(call, window, {{data.bytes(), MPI_REPLACE}, place.rank, place.memory, data}, request);
}

void get(Call& call, Window& window, const Buffer& result, const Place& place, MPI_Request* request) {
  expect_fit(place, place.memory, "target", result, "origin");
  run(call, window,
      {.effect{place.memory.bytes(), MPI_NO_OP, true},
       .target = place.rank,
       .memory = place.memory,
       .result = result},
      request);
}

void accumulate(Call& call, Window& window, const Buffer& operand, const Place& place, MPI_Op op,
                MPI_Request* request) {
  if (op == MPI_NO_OP) fail(MPI_ERR_OP, "op is MPI_NO_OP, which is only for calls that fetch");
  expect_fit(place, operand, "origin", place.memory, "target");
  run(call, window,
      {.effect{operand.bytes(), checked_op(op, operand, place)},
       .target = place.rank,
       .memory = place.memory,
       .operand = operand,
       .is_atomic = true},
      request);
}

void get_accumulate(Call& call, Window& window, const Buffer& operand, const Buffer& result,
                    const Place& place, MPI_Op op, MPI_Request* request) {
  expect_fit(place, operand, "origin", place.memory, "target");
  expect_fit(place, place.memory, "target", result, "result");
  if (op != MPI_NO_OP) expect_fit(place, place.memory, "target", operand, "origin");
  Access access{{place.memory.bytes(), checked_op(op, operand, place), true}, place.rank, place.memory};
  access.operand = operand;
  access.result = result;
  access.is_atomic = true;
  run(call, window, access, request);
}

void compare_and_swap(Call& call, Window& window, const Buffer& operand, const Buffer& compare,
                      const Buffer& result, const Place& place) {
  using mpi::Element;
  const Element element = operand.type->element;
  if (!operand.type->is_predefined() ||
      !(is_integer(*operand.type) || element == Element::kByte || element == Element::kLogical)) {
    fail(MPI_ERR_TYPE, "datatype is ", operand.type->name, ", which is not an integer, logical or byte type");
  }
  run(call, window,
      {{operand.bytes(), MPI_REPLACE, true, true}, place.rank, place.memory, operand, compare, result, true},
      nullptr);
}

void win_fence(Call& call, Window& window, int assertions) { window.fence(call.site, assertions); }

void win_start(Call& call, Window& window, const GroupRef& group, int assertions) {
  window.start(call.site, ranks_in(window, *group), assertions);
}

void win_complete(Call& call, Window& window) { window.complete(call.site); }

void win_post(Call& /*call*/, Window& window, const GroupRef& group, int /*assertions*/) {
  window.post(ranks_in(window, *group));
}

void win_wait(Call& call, Window& window) { window.wait(call.site); }
void win_test(Call& call, Window& window, int* flag) { *flag = window.test(call.site) ? 1 : 0; }

void win_lock(Call& call, Window& window, int type, int rank, int assertions) {
  if (type != MPI_LOCK_SHARED && type != MPI_LOCK_EXCLUSIVE) {
    fail(MPI_ERR_LOCKTYPE, "lock_type is ", type,
         ", which is neither MPI_LOCK_SHARED nor MPI_LOCK_EXCLUSIVE");
  }
  window.lock(call.site, type == MPI_LOCK_SHARED ? Gate::kSharedLock : Gate::kExclusiveLock, rank,
              assertions);
}

void win_unlock(Call& call, Window& window, int rank) { window.unlock(call.site, rank); }
void win_lock_all(Call& call, Window& window, int assertions) { window.lock_all(call.site, assertions); }
void win_unlock_all(Call& call, Window& window) { window.unlock_all(call.site); }
void win_flush(Call& call, Window& window, int rank, bool remote) { window.flush(call.site, rank, remote); }
void win_flush_all(Call& call, Window& window, bool remote) { window.flush_all(call.site, remote); }
void win_sync(Call& call, Window& window) { window.sync(call.site); }

}  // namespace core
}  // namespace bdmpi::calls
