// An open MPI file, as the two chapters of file calls share it.
#pragma once

#include "libbdmpi/mpi/calls/files.hpp"
#include "libbdmpi/mpi/calls/representation.hpp"
#include "libbdmpi/mpi/file_data.hpp"
#include "libbdmpi/mpi/shared_file_offset.hpp"

namespace bdmpi::calls {

struct File {
  File(mpi::Runtime& runtime, std::shared_ptr<Comm> own, const std::string& path, int its_mode)
      : comm(std::move(own)), mode(its_mode), data(path), shared(runtime, *comm) {}

  bool has(int mode_bit) const { return (mode & mode_bit) != 0; }
  bool is_leader() const { return comm->group->rank() == 0; }

  // Collective.
  void barrier(Call& call) const;
  void broadcast(Call& call, int root, int64_t& value) const;

  // Collective: runs `step` on every rank. If it throws on any, or if `value` differs, all throw Error.
  // The ranks then agree on whether locks work.
  void together(Call& call, const char* value_name, int64_t value, mpi::FunctionRef<void()> step);

  // Throws Error during a split collective.
  void expect_no_split() const;

  const std::shared_ptr<Comm> comm;  // Its own. It has the file's handle and error handler.
  const int mode;
  mpi::FileData data;
  std::string absolute_path;  // The program may change its folder before MPI_MODE_DELETE_ON_CLOSE acts.
  bool is_atomic = false;

  mpi::TypeRef etype = mpi::find_datatype(MPI_BYTE);
  mpi::TypeRef filetype = etype;
  const Representation* representation = &Representation::named("native");
  mpi::FileView view{0, etype};
  uint64_t etype_bytes = 1;  // In the file.

  // Both count bytes of the view.
  uint64_t position = 0;
  mpi::SharedFileOffset shared;

  std::unique_ptr<mpi::Request> split;  // Between its begin and its end.
  int split_form = 0;
};

}  // namespace bdmpi::calls
