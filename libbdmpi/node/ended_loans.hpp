// Gives the store back the payloads that the heap has borrowed and no longer maps.
#pragma once

#include "common/store/store.hpp"
#include "libbdmpi/heap/loans.hpp"

namespace bdmpi {

inline void release_ended_loans(MessageStore& store) {
  while (const std::optional<uint64_t> token = heap::ended_loan()) store.release(Payload{*token});
}

}  // namespace bdmpi
