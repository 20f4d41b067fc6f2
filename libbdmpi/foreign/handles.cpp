#include "libbdmpi/foreign/handles.hpp"

#include "libbdmpi/foreign/predefined.hpp"

namespace bdmpi::foreign {
namespace {

struct Predefined {
  Kind kind;
  int native;
  std::array<int, 2> numbers;  // By dialect.
};

// The standard ABI has no number for a send that is complete, and keeps all below kFirstMade for itself.
#define BDMPI_ROW(kind, native, object, fortran, standard) \
  Predefined{Kind::kind, native, {fortran, (standard) != 0 ? (standard) : -2 - (fortran)}},
constexpr std::array kPredefined{BDMPI_PREDEFINED(BDMPI_ROW)};
#undef BDMPI_ROW

// Finds a row by a key that `key_of` gives for it. Open addressing, with rows counted from 1.
template <auto kKeyOf>
class Index {
 public:
  void fill() {
    for (size_t row = 0; row < kPredefined.size(); ++row) {
      size_t slot = slot_of(kKeyOf(row));
      while (rows_[slot % rows_.size()] != 0) ++slot;
      rows_[slot % rows_.size()] = static_cast<uint8_t>(row + 1);
    }
  }

  int native(uint64_t key) const {
    for (size_t slot = slot_of(key); const size_t row = rows_[slot % rows_.size()]; ++slot) {
      if (kKeyOf(row - 1) == key) return kPredefined[row - 1].native;
    }
    return kInvalidHandle;
  }

 private:
  static_assert(kPredefined.size() < UINT8_MAX);
  static size_t slot_of(uint64_t key) { return key * 0x9e3779b97f4a7c15U >> 55U; }

  std::array<uint8_t, 512> rows_{};
};

uint64_t key_of(Kind kind, int number) {
  return static_cast<uint64_t>(kind) << 32U | static_cast<uint32_t>(number);
}
uint64_t handle_key(size_t row) { return static_cast<uintptr_t>(kDialect.handles[row]); }
uint64_t number_key(size_t row) {
  return key_of(kPredefined[row].kind, kPredefined[row].numbers[kDialect.column]);
}

constinit Index<handle_key> by_handle;
constinit Index<number_key> by_number;

// A library that needs MPI depends on this one, so this runs before its constructors. Only the dialect's own
// comes earlier.
[[gnu::constructor(200)]] void fill_indexes() {
  by_handle.fill();
  by_number.fill();
}

size_t row_of(Kind kind, int native) {
  size_t row = 0;
  while (row < kPredefined.size() && (kPredefined[row].native != native || kPredefined[row].kind != kind))
    ++row;
  return row;
}

}  // namespace

int find_predefined(Handle handle) { return by_handle.native(static_cast<uintptr_t>(handle)); }
int find_predefined(Kind kind, int number) { return by_number.native(key_of(kind, number)); }

Handle predefined_handle(Kind kind, int native) {
  const size_t row = row_of(kind, native);
  return row < kPredefined.size() ? kDialect.handles[row] : Handle{};
}

int predefined_number(Kind kind, int native) {
  const size_t row = row_of(kind, native);
  return row < kPredefined.size() ? kPredefined[row].numbers[kDialect.column] : -1;
}

}  // namespace bdmpi::foreign
