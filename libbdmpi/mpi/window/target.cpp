#include "libbdmpi/mpi/window/target.hpp"

#include <optional>
#include <vector>

#include "libbdmpi/heap/remote_access.hpp"
#include "libbdmpi/mpi/op.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::mpi::window {
namespace {

// Used under the library's lock.
using Staging = std::array<std::byte, 64 * kKiB>;
Staging operands;
Staging values;

void compare_and_swap(const Buffer& memory, uint64_t bytes, Source operand) {
  operand(0, operands.data(), 2 * bytes);
  if (std::memcmp(memory.base, operands.data(), bytes) == 0) {
    std::memcpy(memory.base, operands.data() + bytes, bytes);
  }
}

void accumulate(const Effect& effect, const Buffer& memory, Source operand) {
  const Datatype& type = *memory.type;
  const Reduction::Kernel kernel = find_accumulate_kernel(effect.op, *type.basic);
  const uint64_t unit = type.basic->size;
  for (uint64_t offset = 0, piece = 0; offset < effect.bytes; offset += piece) {
    piece = std::min(effect.bytes - offset, operands.size() / unit * unit);
    operand(offset, operands.data(), piece);
    if (type.contiguous()) {
      kernel(operands.data(), memory.base + offset, piece / unit);
    } else {
      type.pack(memory.base, offset, values.data(), piece);
      kernel(operands.data(), values.data(), piece / unit);
      type.unpack(memory.base, offset, values.data(), piece);
    }
  }
}

}  // namespace

void apply(const Effect& effect, const Buffer& memory, Source operand, Sink fetched) {
  if (effect.fetches) memory.pack(fetched);
  if (effect.compares) return compare_and_swap(memory, effect.bytes, operand);
  if (effect.op == MPI_REPLACE) return memory.unpack(effect.bytes, operand);
  if (effect.op != MPI_NO_OP) accumulate(effect, memory, operand);
}

void Target::set_memory(std::byte* base, uint64_t bytes) {
  base_ = base;
  regions_[reinterpret_cast<uintptr_t>(base)] = bytes;
}

void Target::attach(const void* address, uint64_t bytes) {
  const auto start = reinterpret_cast<uintptr_t>(address);
  const auto next = regions_.lower_bound(start);
  const bool overlaps_next = next != regions_.end() && next->second != 0 && next->first - start < bytes;
  const bool overlaps_last =
      bytes != 0 && next != regions_.begin() && start - std::prev(next)->first < std::prev(next)->second;
  if (overlaps_next || overlaps_last)
    fail(MPI_ERR_RMA_ATTACH, "base overlaps memory that is attached already");
  regions_[start] = std::max(regions_[start], bytes);
  prepared_in_turn_ = 0;
}

void Target::detach(const void* address) {
  catch_up();
  if (regions_.erase(reinterpret_cast<uintptr_t>(address)) == 0) {
    fail(MPI_ERR_ARG, "base is not the start of memory that is attached");
  }
}

void Target::check_attached(const Buffer& memory, int origin) const {
  if (flavor_ != MPI_WIN_FLAVOR_DYNAMIC) return;
  const auto is_attached = [&](int64_t offset) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(memory.base) + static_cast<uintptr_t>(offset);
    auto region = regions_.upper_bound(address);
    while (region != regions_.begin() && std::prev(region)->second == 0) --region;
    return region != regions_.begin() && address - std::prev(region)->first < std::prev(region)->second;
  };
  const Datatype::Span span = memory.type->span(memory.count);
  if (!is_attached(span.first) || !is_attached(span.last - 1)) {
    fail(MPI_ERR_RMA_RANGE, "target_disp from rank ", origin, " of a dynamic window names memory that rank ",
         comm_.group->rank(), " has not attached");
  }
}

bool Target::may_expose(const Buffer& memory) const {
  if (flavor_ == MPI_WIN_FLAVOR_DYNAMIC || flavor_ == MPI_WIN_FLAVOR_SHARED) return true;
  const Datatype::Span span = memory.type->span(memory.count);
  const auto start = reinterpret_cast<uintptr_t>(memory.base);
  return std::ranges::any_of(regions_, [&](const auto& region) {
    return start + span.first < region.first + region.second && region.first < start + span.last;
  });
}

void Target::arrive(int origin, Ref batch) {
  Visitor& visitor = visitors_[origin];
  visitor.later.push(runtime_.store(), batch);
  serve(origin, visitor);
  serve_line();
}

void Target::post(std::span<const int> origins) {
  incomplete_ = origins.size();
  for (const int origin : origins) {
    Visitor& visitor = visitors_[origin];
    visitor.is_posted = true;
    serve(origin, visitor);
  }
  serve_line();
}

bool Target::pass_gate(int origin, Visitor& visitor) {
  const Gate gate = visitor.header.gate;
  if (gate == Gate::kOpen) return true;
  if (gate == Gate::kPost) return std::exchange(visitor.is_posted, false);
  if (!is_free_for(gate) || (!line_.empty() && line_.front() != origin)) {
    if (!std::exchange(visitor.is_in_line, true)) line_.push_back(origin);
    return false;
  }
  if (std::exchange(visitor.is_in_line, false)) line_.pop_front();
  grant(visitor, gate);
  return true;
}

void Target::grant(Visitor& visitor, Gate lock) {
  visitor.lock = lock;
  exclusive_ = lock == Gate::kExclusiveLock;
  shared_ += exclusive_ ? 0 : 1;
}

void Target::take_back(Visitor& visitor) {
  const Gate lock = std::exchange(visitor.lock, Gate::kOpen);
  if (lock == Gate::kSharedLock) --shared_;
  if (lock == Gate::kExclusiveLock) exclusive_ = false;
}

bool Target::try_own_lock(Gate lock) {
  if (!is_free_for(lock) || !line_.empty()) return false;
  grant(visitors_[comm_.group->rank()], lock);
  return true;
}

void Target::release_own_lock() {
  take_back(visitors_[comm_.group->rank()]);
  serve_line();
}

void Target::serve(int origin, Visitor& visitor) {
  for (;;) {
    if (visitor.first == Ref{}) {
      visitor.first = visitor.later.pop(runtime_.store());
      if (visitor.first == Ref{}) return;
      read_message(runtime_.store(), visitor.first, 0, &visitor.header, sizeof visitor.header);
    }
    if (!pass_gate(origin, visitor)) return;
    take(origin, std::exchange(visitor.first, Ref{}), visitor.header);
    if (visitor.header.end == End::kComplete) --incomplete_;
    if (visitor.header.end == End::kUnlock) take_back(visitor);
  }
}

void Target::serve_line() {
  while (!line_.empty()) {
    Visitor& visitor = visitors_[line_.front()];
    if (!is_free_for(visitor.header.gate)) return;
    serve(line_.front(), visitor);
  }
}

// Writes of an active epoch can wait in the store for this rank's turn, when its memory has been read in.
// Nobody can tell, since whatever looks at the window catches up first; but others load from a shared one
// directly.
void Target::take(int origin, Ref batch, const BatchHeader& header) {
  Segment& segment = runtime_.client.segment();
  const int local = runtime_.client.rank() - segment.config().first_rank();
  const uint8_t flags = segment.slots().flags(local);
  const bool has_accesses = runtime_.store().at<Envelope>(batch).header.bytes > sizeof header;
  const bool can_wait = header.is_active && header.fetched_bytes == 0 && flavor_ != MPI_WIN_FLAVOR_SHARED;
  if (!has_accesses || (can_wait && (flags & Slots::kRunning) == 0)) {
    has_accesses ? put_off_.push(runtime_.store(), batch) : release_message(runtime_.store(), batch);
    if (header.wants_answer) Writer(runtime_, header_for(comm_, origin, true, 0, false)).post();
    return;
  }

  // The master charges a rank that it has not admitted only for what it held when it blocked.
  std::optional<heap::RemoteAccess> access;
  if ((flags & (Slots::kRunning | Slots::kAdmitted)) == 0) {
    access.emplace(segment, local);
    const uint64_t turn = segment.rank(local).turns;
    if (std::exchange(prepared_in_turn_, turn) != turn) {
      for (const auto& [address, bytes] : regions_) heap::RemoteAccess::prepare(address, bytes);
    }
  }
  catch_up();
  carry_out(batch, header.wants_answer);
}

void Target::catch_up() {
  for (Ref batch = put_off_.pop(runtime_.store()); batch != Ref{}; batch = put_off_.pop(runtime_.store())) {
    carry_out(batch, false);
  }
}

// An error here is the origin's, which has gone on: it ends the job, whatever this rank's handler is.
void Target::carry_out(Ref batch, bool answer) try {
  const int origin = runtime_.store().at<Envelope>(batch).header.source;
  Reader reader(runtime_.store(), batch);
  BatchHeader header;
  reader.read(&header, sizeof header);
  std::optional<Writer> writer;
  if (answer) writer.emplace(runtime_, header_for(comm_, origin, true, header.fetched_bytes, false));

  TypeRef last_derived;
  while (!reader.at_end()) {
    AccessHeader access{};
    reader.read(&access, sizeof access);
    if (access.description_words != 0) {
      std::vector<int64_t> description(access.description_words);
      reader.read(description.data(), description.size() * sizeof(int64_t));
      last_derived = rebuild(description);
    }
    const Buffer memory{
        reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(base_) +
                                     static_cast<uintptr_t>(access.offset)),
        access.count,
        access.predefined == MPI_DATATYPE_NULL ? last_derived : TypeRef(find_datatype(access.predefined))};
    check_attached(memory, origin);
    apply(
        access.effect, memory, [&](uint64_t, std::byte* to, uint64_t bytes) { reader.read(to, bytes); },
        [&](uint64_t, const std::byte* from, uint64_t bytes) { writer->write(from, bytes); });
  }
  release_message(runtime_.store(), batch);
  if (writer) writer->post();
} catch (const Error& error) {
  runtime_.client.abort(error.error_class(), text("cannot serve a one-sided access: ", error.what()));
}

}  // namespace bdmpi::mpi::window
