#include "libbdmpi/mpi/request.hpp"

#include <utility>

namespace bdmpi::mpi {

void Request::peek(MPI_Status* status) {
  if (!outcome_) {
    auto outcome = std::make_unique<Outcome>();
    try {
      finish(&outcome->status);
    } catch (const Error& error) {
      outcome->error = error;
    }
    outcome_ = std::move(outcome);
  }
  outcome_->report(status);
}

void Request::conclude(MPI_Status* status) {
  if (!outcome_) return finish(status);
  std::exchange(outcome_, nullptr)->report(status);
}

void Request::Outcome::report(MPI_Status* to) const {
  copy_status(to, status);
  if (error) throw Error(*error);
}

}  // namespace bdmpi::mpi
