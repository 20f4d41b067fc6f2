// The sets of integer constants in which the interfaces differ.
#pragma once

#include <array>
#include <climits>
#include <span>

#include "libbdmpi/foreign/dialect.hpp"

namespace bdmpi::foreign {

struct Constant {
  static constexpr int kNone = INT_MIN;

  int native;
  std::array<int, 2> foreign;  // Open MPI's, and the standard ABI's.
};

// `in` gives the native value, and `out` the dialect's. A value that is in no row stays as it is, unless it
// would then be taken for one that is.
class Constants {
 public:
  enum class Form {
    kNames,
    kNegativeNames,  // All other values are ordinary numbers.
    kBits,
    kErrors,
  };

  constexpr Constants(Form form, std::span<const Constant> rows) : form_(form), rows_(rows) {}

  int in(int value) const { return is_ordinary(value) ? value : look_up_in(value); }
  int out(int value) const { return is_ordinary(value) ? value : look_up_out(value); }

 private:
  bool is_ordinary(int value) const { return form_ == Form::kNegativeNames && value >= 0; }
  int look_up_in(int value) const;
  int look_up_out(int value) const;

  Form form_;
  std::span<const Constant> rows_;
};

#pragma GCC visibility push(hidden)
extern const Constants kRanks, kTags, kErrors, kKeys, kThreadLevels, kComparisons, kTopologies, kSplitTypes,
    kCombiners, kOrders, kDistributions, kDistributionArguments, kTypeClasses, kLockTypes, kAssertions,
    kFlavors, kModels, kFileModes, kWhence, kVerbosities, kBindings, kScopes, kVariableClasses;
#pragma GCC visibility pop

// What a call returns. A dialect's code is just its class, as in Open MPI, since programs compare the two.
int failure_of(int native);
inline int result_of(int native) { return native == 0 ? 0 : failure_of(native); }

// For MPI_Error_string: the thread's latest error, whose string names its cause, if it has that class.
int error_in_detail(int code);

}  // namespace bdmpi::foreign
