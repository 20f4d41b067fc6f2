// What the generated bindings pass to a skin in place of a dialect's argument. A converter is a temporary: it
// lives until the skin has returned, and then writes back what the skin changed, and nothing else. A null
// pointer stays null, so the skin's checks report it.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "libbdmpi/api/language_hooks.hpp"
#include "libbdmpi/foreign/constants.hpp"
#include "libbdmpi/foreign/handles.hpp"

namespace bdmpi::foreign {

using api::MPII_Count_partners;
using api::Partners;

// Ends the process if there is no memory.
void* allocate(size_t bytes);

// Room for the elements of an array, on the stack if they are few.
template <class T>
class Room {
 public:
  explicit Room(int64_t count)
      : count_(static_cast<size_t>(std::max<int64_t>(count, 0))),
        data_(count_ <= few_.size() ? few_.data() : static_cast<T*>(allocate(count_ * sizeof(T)))) {}
  Room(const Room&) = delete;
  Room& operator=(const Room&) = delete;
  ~Room() {
    if (data_ != few_.data()) std::free(data_);
  }

  size_t size() const { return count_; }
  T* data() { return data_; }
  T& operator[](size_t index) { return data_[index]; }

 private:
  std::array<T, 32> few_;
  size_t count_;
  T* data_;
};

// A codec has `in` and `out` for one value, and `unset`, a native value that no skin writes.
template <Kind kKind, class Foreign>
struct HandleCodec {
  static int unset() { return 0; }
  static int in(Foreign handle) { return to_native(kKind, handle); }
  static Foreign out(int native) { return from_native<Foreign>(kKind, native); }
};

template <class Foreign>
struct HandleCodec<Kind::kFile, Foreign> {
  static MPI_File unset() { return mpi::file_pointer(kInvalidHandle); }
  static MPI_File in(Foreign handle) { return mpi::file_pointer(to_native(Kind::kFile, handle)); }
  static Foreign out(MPI_File native) {
    return from_native<Foreign>(Kind::kFile,
                                native == MPI_FILE_NULL ? mpi::kNoFile : mpi::file_number(native));
  }
};

struct ConstantCodec {
  static int unset() { return Constant::kNone; }
  int in(int value) const { return set.in(value); }
  int out(int native) const { return set.out(native); }

  const Constants& set;
};

enum class Use { kIn, kOut, kInOut };

template <Use kUse, class Codec, class Foreign>
class One {
 public:
  using Native = decltype(Codec::unset());

  One(Codec codec, Foreign* place) : codec_(codec), place_(place) {
    if constexpr (kUse == Use::kInOut) {
      if (place != nullptr) value_ = before_ = codec.in(*place);
    }
  }
  One(const One&) = delete;
  One& operator=(const One&) = delete;
  ~One() {
    if (value_ != before_) *place_ = codec_.out(value_);
  }

  operator Native*() { return place_ != nullptr ? &value_ : nullptr; }

 private:
  [[no_unique_address]] Codec codec_;
  Foreign* place_;
  Native before_ = Codec::unset();
  Native value_ = Codec::unset();
};

template <Use kUse, class Codec, class Foreign>
class Many {
 public:
  using Native = decltype(Codec::unset());

  Many(Codec codec, Foreign* places, int64_t count)
      : codec_(codec), places_(places), values_(places != nullptr ? count : 0) {
    for (size_t index = 0; index < values_.size(); ++index) values_[index] = before(index);
  }
  Many(const Many&) = delete;
  Many& operator=(const Many&) = delete;
  ~Many() {
    if constexpr (kUse != Use::kIn) {
      for (size_t index = 0; index < values_.size(); ++index) {
        if (values_[index] != before(index)) places_[index] = codec_.out(values_[index]);
      }
    }
  }

  operator Native*() { return places_ != nullptr ? values_.data() : nullptr; }

 private:
  Native before(size_t index) const {
    if constexpr (kUse == Use::kOut) {
      return Codec::unset();
    } else {
      return codec_.in(places_[index]);
    }
  }

  [[no_unique_address]] Codec codec_;
  Foreign* places_;
  Room<Native> values_;
};

template <Kind kKind, class Foreign>
auto handle_in(Foreign handle) {
  return HandleCodec<kKind, Foreign>::in(handle);
}

template <Kind kKind, class Foreign>
One<Use::kOut, HandleCodec<kKind, Foreign>, Foreign> handle_out(Foreign* handle) {
  return {{}, handle};
}

template <Kind kKind, class Foreign>
One<Use::kInOut, HandleCodec<kKind, Foreign>, Foreign> handle_inout(Foreign* handle) {
  return {{}, handle};
}

template <Kind kKind, class Foreign>
Many<Use::kIn, HandleCodec<kKind, Foreign>, const Foreign> handles_in(const Foreign* handles, int64_t count) {
  return {{}, handles, count};
}

template <Kind kKind, class Foreign>
Many<Use::kOut, HandleCodec<kKind, Foreign>, Foreign> handles_out(Foreign* handles, int64_t count) {
  return {{}, handles, count};
}

template <Kind kKind, class Foreign>
Many<Use::kInOut, HandleCodec<kKind, Foreign>, Foreign> handles_inout(Foreign* handles, int64_t count) {
  return {{}, handles, count};
}

inline One<Use::kOut, ConstantCodec, int> constant_out(const Constants& set, int* value) {
  return {{set}, value};
}
inline One<Use::kInOut, ConstantCodec, int> constant_inout(const Constants& set, int* value) {
  return {{set}, value};
}

inline Many<Use::kIn, ConstantCodec, const int> constants_in(const Constants& set, const int* values,
                                                             int count) {
  return {{set}, values, count};
}

inline Many<Use::kOut, ConstantCodec, int> constants_out(const Constants& set, int* values, int count) {
  return {{set}, values, count};
}

inline bool is_in_place(const void* buffer) { return reinterpret_cast<uintptr_t>(buffer) == kInPlace; }
inline void* buffer_in(const void* buffer) {
  return is_in_place(buffer) ? MPI_IN_PLACE : const_cast<void*>(buffer);
}

void* attached_in(void* buffer);
int* weights_in(const int* weights);
MPI_Offset displacement_in(MPI_Offset displacement);
MPI_T_pvar_handle measure_in(MPI_T_pvar_handle handle);

// One that the dialect has no room to give back becomes one that the skin refuses.
const char* key_in(const char* key);

MPI_Status native_status(const Status& status);
void store_status(const MPI_Status& native, Status* status);
int copy_status(const void* from, void* to);

// In these, null is MPI_STATUS_IGNORE.
class StatusIn {
 public:
  explicit StatusIn(const Status* status);
  operator MPI_Status*() { return is_ignored_ ? MPI_STATUS_IGNORE : &native_; }

 protected:
  bool is_ignored_;
  MPI_Status native_{};
};

class StatusInOut : public StatusIn {
 public:
  explicit StatusInOut(Status* status) : StatusIn(status), status_(status) {}
  StatusInOut(const StatusInOut&) = delete;
  StatusInOut& operator=(const StatusInOut&) = delete;
  ~StatusInOut();

 private:
  Status* status_;
};

class StatusesOut {
 public:
  StatusesOut(Status* statuses, int count);
  StatusesOut(const StatusesOut&) = delete;
  StatusesOut& operator=(const StatusesOut&) = delete;
  ~StatusesOut();

  operator MPI_Status*() { return statuses_ == nullptr ? MPI_STATUSES_IGNORE : natives_.data(); }

 private:
  Status* statuses_;
  Room<MPI_Status> natives_;
};

struct StatusOut : StatusesOut {
  explicit StatusOut(Status* status) : StatusesOut(status, 1) {}
};

// Room for any text that a skin writes.
class Text {
 public:
  Text() { text_.fill('?'); }
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  ~Text() = default;

 protected:
  // Negative if the skin wrote nothing.
  ptrdiff_t written() const;

  std::array<char, MPI_MAX_INFO_VAL + 1> text_;
};

// Cuts a name, and its length, to the dialect's limit, which counts the NUL.
class ClippedText : Text {
 public:
  ClippedText(char* to, int* length, size_t limit) : to_(to), length_(length), limit_(limit) {}
  ClippedText(const ClippedText&) = delete;
  ClippedText& operator=(const ClippedText&) = delete;
  ~ClippedText();

  operator char*() { return to_ != nullptr ? text_.data() : nullptr; }

 private:
  char* to_;
  int* length_;
  size_t limit_;
};

}  // namespace bdmpi::foreign
