// Opening and closing files, their sizes, views, hints and error handlers.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <optional>

#include "libbdmpi/mpi/calls/communicators.hpp"
#include "libbdmpi/mpi/calls/open_file.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;

struct Files {
  mpi::HandleTable<std::unique_ptr<File>, mpi::kNoFile> table;
  mpi::Errhandler default_handler{MPI_ERRORS_RETURN};
};

// Never destroyed: a program may call MPI from its own exit handlers.
Files& files() {
  static auto* const all = new Files;
  return *all;
}

int flags_of(int mode) {
  constexpr int kAccess = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
  constexpr int kOthers = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
                          MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL;
  const int access = mode & kAccess;
  if ((mode & ~(kAccess | kOthers)) != 0) fail(MPI_ERR_AMODE, "amode is ", mode, ", which has unknown bits");
  if (access != MPI_MODE_RDONLY && access != MPI_MODE_WRONLY && access != MPI_MODE_RDWR) {
    fail(MPI_ERR_AMODE, "amode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
  }
  if (access == MPI_MODE_RDONLY && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)) != 0) {
    fail(MPI_ERR_AMODE, "amode has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL");
  }
  if (access == MPI_MODE_RDWR && (mode & MPI_MODE_SEQUENTIAL) != 0) {
    fail(MPI_ERR_AMODE, "amode has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL");
  }
  return access == MPI_MODE_RDONLY ? O_RDONLY : access == MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
}

int permissions_of(const Info& hints) {
  const std::string* octal = hints.find("file_perm");
  if (octal == nullptr) return 0666;
  char* end = nullptr;
  const long bits = std::strtol(octal->c_str(), &end, 8);
  if (octal->empty() || *end != '\0' || bits < 0 || bits > 07777) {
    fail(MPI_ERR_INFO_VALUE, "file_perm is \"", *octal, "\", not octal permissions");
  }
  return static_cast<int>(bits);
}

void apply_hints(File& file, const Info& hints) {
  if (const std::string* value = hints.find("romio_ds_read")) file.data.sieves_reads = *value != "disable";
  if (const std::string* value = hints.find("romio_ds_write")) file.data.sieves_writes = *value != "disable";
}

std::string absolute(const std::string& path) {
  std::array<char, PATH_MAX> folder;
  if (path.starts_with('/') || getcwd(folder.data(), folder.size()) == nullptr) return path;
  return mpi::text(folder.data(), "/", path);
}

// Rank 0 acts once all have come, and all learn the outcome.
void change_size(Call& call, File& file, int64_t size, void (mpi::FileData::*change)(int64_t)) {
  file.together(call, "size", size, [&] {
    if (file.has(MPI_MODE_RDONLY)) fail(MPI_ERR_ACCESS, "fh was opened with MPI_MODE_RDONLY");
    if (file.has(MPI_MODE_SEQUENTIAL))
      fail(MPI_ERR_UNSUPPORTED_OPERATION, "fh was opened with MPI_MODE_SEQUENTIAL");
  });
  file.together(call, "size", size, [&] {
    if (file.is_leader()) (file.data.*change)(size);
  });
}

}  // namespace

void File::barrier(Call& call) const {
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_barrier(call.runtime(), *comm, mpi::CollectiveKind::kBarrier));
}

void File::broadcast(Call& call, int root, int64_t& value) const {
  int64_t copy = value;
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_bcast(call.runtime(), *comm, mpi::bytes_of(&copy), root));
  value = copy;
}

void File::together(Call& call, const char* value_name, int64_t value, mpi::FunctionRef<void()> step) {
  std::optional<mpi::Error> failure;
  try {
    step();
  } catch (const mpi::Error& error) {
    failure = error;
  }
  // The maximum of each: a failure's rank and class, the value, its complement, and a lack of locks.
  std::array<int64_t, 4> words{failure ? int64_t{comm->group->rank()} << 32 | failure->error_class() : 0,
                               value, ~value, data.locks_work ? 0 : 1};
  const Buffer buffer{reinterpret_cast<std::byte*>(words.data()), words.size(),
                      mpi::find_datatype(MPI_INT64_T)};
  const Reduction maximum{MPI_MAX, buffer.type, mpi::find_kernel(MPI_MAX, *buffer.type)};
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_allreduce(call.runtime(), *comm, buffer, buffer, maximum));
  data.locks_work = words[3] == 0;
  if (failure) throw mpi::Error(*failure);
  if (words[0] != 0)
    fail(static_cast<int>(words[0]), "it failed on rank ", words[0] >> 32, " for ", data.path());
  if (words[1] != ~words[2]) {
    fail(MPI_ERR_NOT_SAME, value_name, " is ", ~words[2], " on one rank and ", words[1], " on another");
  }
}

void File::expect_no_split() const {
  if (split) fail(MPI_ERR_IO, "fh has a split collective that has not been ended");
}

File& check::file(Call& call, Arg<MPI_File> handle) {
  call.blame_file_null(files().default_handler);
  if (handle.value == MPI_FILE_NULL) fail(MPI_ERR_FILE, handle.name, " is MPI_FILE_NULL");
  const int number = mpi::file_number(handle.value);
  File* found = files().table.find(number);
  if (found == nullptr || mpi::file_pointer(number) != handle.value) {
    fail(MPI_ERR_FILE, handle.name, " is not an open file");
  }
  call.comm = found->comm.get();
  return *found;
}

Comm& check::file_comm(Call& call, Handle handle) {
  call.blame_file_null(files().default_handler);
  Comm& comm = other_comm(call, handle);
  if (comm.remote) fail(MPI_ERR_COMM, handle.name, " is an intercommunicator");
  return comm;
}

std::string check::file_name(Call& call, Arg<const char*> name) {
  call.blame_file_null(files().default_handler);
  const std::string_view given = pointer(call, name);
  for (const std::string_view prefix : {"ufs:", "nfs:", "lustre:", "gpfs:", "xfs:", "panfs:"}) {
    if (given.starts_with(prefix)) return std::string(given.substr(prefix.size()));
  }
  return std::string(given);
}

mpi::Errhandler& check::file_errhandler(Call& call, Arg<MPI_File> handle) {
  call.blame_file_null(files().default_handler);
  return handle.value == MPI_FILE_NULL ? files().default_handler : file(call, handle).comm->errhandler;
}

namespace core {

void file_open(Call& call, Comm& comm, const std::string& path, int mode, const Info& hints,
               MPI_File* opened) {
  *opened = MPI_FILE_NULL;
  auto file = std::make_unique<File>(call.runtime(), private_duplicate(call, comm), path, mode);
  file->absolute_path = absolute(path);
  int flags = 0;
  int permissions = 0;
  const auto open = [&](int more_flags) {
    file->data.open(flags | more_flags, permissions);
    if (file->has(MPI_MODE_APPEND)) file->position = file->data.size();
  };
  // Only rank 0 may create the file, or MPI_MODE_EXCL would fail on the others.
  file->together(call, "amode", mode, [&] {
    flags = flags_of(mode);
    permissions = permissions_of(hints);
    if (!file->has(MPI_MODE_CREATE)) return open(0);
    if (file->is_leader()) open(file->has(MPI_MODE_EXCL) ? O_CREAT | O_EXCL : O_CREAT);
  });
  if (file->has(MPI_MODE_CREATE)) {
    file->together(call, "amode", mode, [&] {
      if (!file->is_leader()) open(0);
    });
  }
  file->shared.reset(file->position);
  apply_hints(*file, hints);
  Comm& own = *file->comm;
  own.errhandler = files().default_handler;
  own.handle = files().table.add(std::move(file));
  *opened = mpi::file_pointer(own.handle);
}

// Rank 0 serves the shared pointer until all have come.
void file_close(Call& call, MPI_File* handle) {
  const File& open = check::file(call, {*handle, "fh"});
  open.expect_no_split();
  call.blame(open.comm);
  const std::unique_ptr<File> file = files().table.remove(open.comm->handle);
  *handle = MPI_FILE_NULL;
  file->together(call, "amode", file->mode, [&] { file->data.close(); });
  if (!file->has(MPI_MODE_DELETE_ON_CLOSE)) return;
  file->together(call, "amode", file->mode, [&] {
    if (file->is_leader() && unlink(file->absolute_path.c_str()) != 0 && errno != ENOENT) {
      mpi::fail_file(errno, "delete", file->data.path());
    }
  });
}

void file_delete(Call& /*call*/, const std::string& path, const Info& /*hints*/) {
  if (unlink(path.c_str()) != 0) mpi::fail_file(errno, "delete", path);
}

void file_set_size(Call& call, File& file, int64_t size) {
  change_size(call, file, size, &mpi::FileData::resize);
}

void file_preallocate(Call& call, File& file, int64_t size) {
  change_size(call, file, size, &mpi::FileData::preallocate);
}

void file_get_size(Call& /*call*/, File& file, MPI_Offset* size) { *size = file.data.size(); }
void file_get_group(Call& call, File& file, MPI_Group* group) {
  *group = hand_out_group(call, file.comm->group);
}
void file_get_amode(Call& /*call*/, File& file, int* mode) { *mode = file.mode; }
void file_set_info(Call& /*call*/, File& file, const Info& hints) { apply_hints(file, hints); }

void file_get_info(Call& /*call*/, File& file, MPI_Info* hints) {
  Info used;
  used.set("filename", std::string_view(file.data.path()).substr(0, MPI_MAX_INFO_VAL));
  used.set("romio_ds_read", file.data.sieves_reads ? "automatic" : "disable");
  used.set("romio_ds_write", file.data.sieves_writes ? "automatic" : "disable");
  *hints = hand_out(std::move(used));
}

void file_set_atomicity(Call& call, File& file, int flag) {
  file.together(call, "flag", flag != 0 ? 1 : 0, [&] {
    if (flag != 0 && file.has(MPI_MODE_RDONLY)) file.data.try_locks();
  });
  if (flag != 0 && !file.data.locks_work) {
    fail(MPI_ERR_UNSUPPORTED_OPERATION, "atomic mode needs locks, which the file system of ",
         file.data.path(), " refuses");
  }
  file.is_atomic = flag != 0;
}

void file_get_atomicity(Call& /*call*/, File& file, int* flag) { *flag = file.is_atomic ? 1 : 0; }

void file_sync(Call& /*call*/, File& file) {
  if (!file.has(MPI_MODE_RDONLY)) file.data.sync();
}

void file_set_view(Call& call, File& file, int64_t displacement, const Datatype& etype,
                   const Datatype& filetype, const char* representation, const Info& hints) {
  const bool at_current = displacement == MPI_DISPLACEMENT_CURRENT;
  if (file.has(MPI_MODE_SEQUENTIAL)) {
    file.barrier(call);
    if (at_current) displacement = file.view.offset_of(file.shared.fetch_add(call.site, 0));
  }
  const Representation* form = nullptr;
  mpi::FileView view;
  uint64_t etype_bytes = 0;
  file.together(call, "", 0, [&] {
    file.expect_no_split();
    if (at_current != file.has(MPI_MODE_SEQUENTIAL)) {
      fail(MPI_ERR_ARG, "disp must be MPI_DISPLACEMENT_CURRENT if and only if fh has MPI_MODE_SEQUENTIAL");
    }
    check::size(call, {displacement, "disp"});
    if (etype.size == 0) fail(MPI_ERR_ARG, "etype has no data");
    if (filetype.size % etype.size != 0) {
      fail(MPI_ERR_ARG, "filetype has ", filetype.size, " bytes, which is no multiple of etype's ",
           etype.size);
    }
    form = &Representation::named(representation);
    etype_bytes = form->in_file(call, etype)->size;
    view = {displacement, form->in_file(call, filetype)};
    view.check(/*for_writing=*/!file.has(MPI_MODE_RDONLY));
  });
  file.etype = &etype;
  file.filetype = &filetype;
  file.representation = form;
  file.view = view;
  file.etype_bytes = etype_bytes;
  file.position = 0;
  file.shared.reset(0);
  apply_hints(file, hints);
}

void file_get_view(Call& /*call*/, File& file, MPI_Offset* displacement, MPI_Datatype* etype,
                   MPI_Datatype* filetype, char* representation) {
  *displacement = file.view.displacement;
  *etype = mpi::hand_out(*file.etype);
  *filetype = mpi::hand_out(*file.filetype);
  const std::string& name = file.representation->name();
  std::memcpy(representation, name.c_str(), name.size() + 1);
}

void file_get_type_extent(Call& call, File& file, const Datatype& type, CountOut extent) {
  extent.set(file.representation->in_file(call, type)->extent);
}

void register_datarep(Call& call, const char* name, MPI_Datarep_conversion_function* read,
                      MPI_Datarep_conversion_function* write, MPI_Datarep_extent_function* extent,
                      void* state) {
  call.blame_file_null(files().default_handler);
  Representation::add(name, {{.narrow = read}, {.narrow = write}, extent, state});
}

void register_datarep(Call& call, const char* name, MPI_Datarep_conversion_function_c* read,
                      MPI_Datarep_conversion_function_c* write, MPI_Datarep_extent_function* extent,
                      void* state) {
  call.blame_file_null(files().default_handler);
  Representation::add(name, {{.wide = read}, {.wide = write}, extent, state});
}

void file_set_errhandler(Call& /*call*/, mpi::Errhandler& of_file, const mpi::Errhandler& handler) {
  set_errhandler(of_file, mpi::ObjectKind::kFile, handler);
}

void file_get_errhandler(Call& /*call*/, const mpi::Errhandler& of_file, MPI_Errhandler* handler) {
  *handler = of_file.hand_out();
}

void file_call_errhandler(Call& call, const mpi::Errhandler& /*of_file*/, int code) { call.raise(code); }

}  // namespace core
}  // namespace bdmpi::calls
