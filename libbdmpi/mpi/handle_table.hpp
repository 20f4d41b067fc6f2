// Integer handles for objects that the program creates, in MPICH's layout: the kind in the top six bits.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "libbdmpi/mpi/error.hpp"

namespace bdmpi::mpi {

// `Owner` is a smart pointer. `kNull` is the null handle of the kind, such as MPI_COMM_NULL.
template <class Owner, int kNull>
class HandleTable {
 public:
  int add(Owner owner) {
    if (free_.empty()) {
      if (owners_.size() == kCapacity) fail(MPI_ERR_OTHER, "all ", kCapacity, " handles are in use");
      free_.push_back(static_cast<uint32_t>(owners_.size()));
      owners_.emplace_back();
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    owners_[index] = std::move(owner);
    return static_cast<int>(kFirst + index);
  }

  // Null unless the handle is in use.
  auto* find(int handle) const {
    const uint32_t index = index_of(handle);
    return index < owners_.size() ? owners_[index].get() : nullptr;
  }

  // The handle must be in use.
  Owner remove(int handle) {
    free_.push_back(index_of(handle));
    return std::move(owners_[index_of(handle)]);
  }

 private:
  static constexpr uint32_t kCapacity = 1U << 26U;
  static constexpr uint32_t kFirst = 0x80000000U | static_cast<uint32_t>(kNull);
  static uint32_t index_of(int handle) { return static_cast<uint32_t>(handle) - kFirst; }

  std::vector<Owner> owners_;
  std::vector<uint32_t> free_;
};

}  // namespace bdmpi::mpi
