// A result that all of a node's ranks receive is kept once: each maps it privately over its receive buffer.
// Writing to it copies pages, as after a fork. Thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace bdmpi::heap {

// Bytes of a file that will not change until `token` comes back from `ended_loan`.
struct Loan {
  int fd;
  uint64_t offset;
  uint64_t token;
};

// Gives the buffer's whole extents the loan's contents, and returns that part of it. Returns nothing, and
// takes no loan, when a copy is better or the only way.
std::span<std::byte> borrow(std::span<std::byte> buffer, const Loan& loan);

// The token of a loan that is no longer mapped. It costs a branch when there is none.
std::optional<uint64_t> ended_loan();

// Moves all that is borrowed to the rank's own scratch file.
void end_loans();

}  // namespace bdmpi::heap
