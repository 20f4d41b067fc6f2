// The program's own reduction operations, which see elements as they lie in memory and not packed.
#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>

#include "libbdmpi/mpi/error.hpp"
#include "libbdmpi/mpi/handle_table.hpp"
#include "libbdmpi/mpi/op.hpp"
#include "support/units.hpp"

namespace bdmpi::mpi {
namespace {

// Never destroyed: a program may call MPI from its own exit handlers.
auto& user_ops() {
  static auto* const table = new HandleTable<std::unique_ptr<UserOp>, MPI_OP_NULL>;
  return *table;
}

// Room for unpacked elements. It comes from the paged heap, since a single element may be huge.
class Elements {
 public:
  Elements(const Datatype& type, uint64_t count) {
    // The function may read or write padding too, unless the bounds are nowhere near the data.
    auto [first, last] = type.span(count);
    const int64_t slack = std::min<int64_t>(std::abs(type.extent), 64 * kKiB);
    first = (first - slack) & -kAlignment;
    last += slack;
    void* memory = nullptr;
    if (posix_memalign(&memory, kAlignment, last - first) != 0) {
      fail(MPI_ERR_NO_MEM, "cannot allocate ", last - first, " bytes for the operands of op");
    }
    memory_.reset(memory);
    base_ = reinterpret_cast<std::byte*>(reinterpret_cast<intptr_t>(memory) - first);
  }

  std::byte* base() const { return base_; }

 private:
  static constexpr int64_t kAlignment = 64;
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<void, Free> memory_;
  std::byte* base_;
};

// A type of bytes often stands for a struct, so the size says more than the members do.
bool is_aligned(const void* address, const Datatype& type) {
  const uint64_t alignment = std::min<uint64_t>(type.size & -type.size, alignof(std::max_align_t));
  return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

class InUserOp {
 public:
  InUserOp() : before_(std::exchange(in_user_op, true)) {}
  InUserOp(const InUserOp&) = delete;
  InUserOp& operator=(const InUserOp&) = delete;
  ~InUserOp() { in_user_op = before_; }

 private:
  bool before_;
};

}  // namespace

void UserOp::call(const std::byte* in, std::byte* inout, uint64_t count, const Datatype& type) const {
  const InUserOp scope;
  const uint64_t most = wide != nullptr ? count : INT_MAX;  // Even `with_state` may count in int.
  for (uint64_t done = 0; done < count; done += most) {
    const int64_t at = static_cast<int64_t>(done) * type.extent;
    auto* left = const_cast<std::byte*>(in) + at;
    MPI_Datatype handle = type.handle;
    auto length = static_cast<MPI_Count>(std::min(most, count - done));
    auto narrow_length = static_cast<int>(length);
    if (wide != nullptr) {
      wide(left, inout + at, &length, &handle);
    } else if (with_state != nullptr) {
      with_state(left, inout + at, length, handle, state.get());
    } else if (proxy != nullptr) {
      proxy(left, inout + at, narrow_length, handle, narrow);
    } else {
      narrow(left, inout + at, &narrow_length, &handle);
    }
  }
}

void Reduction::apply_user(const std::byte* left, std::byte* right, uint64_t bytes) const {
  if (bytes == 0) return;
  const uint64_t count = bytes / type->size;
  if (type->contiguous() && is_aligned(left, *type) && is_aligned(right, *type)) {
    return user.call(left, right, count, *type);
  }
  const uint64_t step = std::max<uint64_t>(std::abs(type->extent), type->size);
  const uint64_t batch = type->extent == 0 ? 1 : std::clamp<uint64_t>(64 * kKiB / step, 1, count);
  const Elements in(*type, batch);
  const Elements inout(*type, batch);
  for (uint64_t at = 0; at < bytes; at += batch * type->size) {
    const uint64_t piece = std::min(batch * type->size, bytes - at);
    type->unpack(in.base(), 0, left + at, piece);
    type->unpack(inout.base(), 0, right + at, piece);
    user.call(in.base(), inout.base(), piece / type->size, *type);
    type->pack(inout.base(), 0, right + at, piece);
  }
}

MPI_Op add_user_op(const UserOp& op) { return user_ops().add(std::make_unique<UserOp>(op)); }
UserOp* find_user_op(MPI_Op handle) { return user_ops().find(handle); }
void remove_user_op(MPI_Op handle) { user_ops().remove(handle); }

}  // namespace bdmpi::mpi
