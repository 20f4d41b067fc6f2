// The communicators of one rank, by handle.
#pragma once

#include <array>
#include <memory>

#include "libbdmpi/mpi/comm.hpp"
#include "libbdmpi/mpi/handle_table.hpp"

namespace bdmpi {
class Client;
}

namespace bdmpi::mpi {

class Communicators {
 public:
  explicit Communicators(Client& client);

  Comm& world() const { return *predefined_[0]; }
  Comm& self() const { return *predefined_[1]; }
  Comm* find(MPI_Comm handle) const;  // Null if it names none. It may not be open yet.
  bool is_predefined(const Comm& comm) const { return created_.find(comm.handle) == nullptr; }

  // A context that no rank has offered before.
  uint64_t offer_context() { return ++last_context_; }

  MPI_Comm add(std::shared_ptr<Comm> comm, const Comm& parent);
  void remove(Comm& comm);

  HandleTable<std::unique_ptr<std::shared_ptr<const Group>>, MPI_GROUP_NULL> groups;

 private:
  std::array<std::shared_ptr<Comm>, 4> predefined_;
  std::atomic<Ref> first_meeting_of_self_{};
  HandleTable<std::shared_ptr<Comm>, MPI_COMM_NULL> created_;
  uint64_t last_context_;
};

}  // namespace bdmpi::mpi
