// The core functions of api/generator/table/files.py.
#pragma once

#include "libbdmpi/mpi/calls/errors.hpp"
#include "libbdmpi/mpi/calls/info.hpp"

namespace bdmpi::calls {

struct File;

namespace check {

// The call's file, whose handler gets all later errors.
File& file(Call& call, Arg<MPI_File> handle);

// The communicator of File_open, whose errors go to the handler of MPI_FILE_NULL.
Comm& file_comm(Call& call, Handle handle);

// The file's name without the prefix of a file system, such as "ufs:". Errors go as for `file_comm`.
std::string file_name(Call& call, Arg<const char*> name);

// The handler of a file, or of MPI_FILE_NULL.
mpi::Errhandler& file_errhandler(Call& call, Arg<MPI_File> handle);

}  // namespace check

namespace core {

void file_open(Call& call, Comm& comm, const std::string& path, int mode, const Info& hints,
               MPI_File* opened);
void file_close(Call& call, MPI_File* handle);
void file_delete(Call& call, const std::string& path, const Info& hints);
void file_set_size(Call& call, File& file, int64_t size);
void file_preallocate(Call& call, File& file, int64_t size);
void file_get_size(Call& call, File& file, MPI_Offset* size);
void file_get_group(Call& call, File& file, MPI_Group* group);
void file_get_amode(Call& call, File& file, int* mode);
void file_set_info(Call& call, File& file, const Info& hints);
void file_get_info(Call& call, File& file, MPI_Info* hints);
void file_set_atomicity(Call& call, File& file, int flag);
void file_get_atomicity(Call& call, File& file, int* flag);
void file_sync(Call& call, File& file);

void file_set_view(Call& call, File& file, int64_t displacement, const Datatype& etype,
                   const Datatype& filetype, const char* representation, const Info& hints);
void file_get_view(Call& call, File& file, MPI_Offset* displacement, MPI_Datatype* etype,
                   MPI_Datatype* filetype, char* representation);
void file_get_type_extent(Call& call, File& file, const Datatype& type, CountOut extent);
void register_datarep(Call& call, const char* name, MPI_Datarep_conversion_function* read,
                      MPI_Datarep_conversion_function* write, MPI_Datarep_extent_function* extent,
                      void* state);
void register_datarep(Call& call, const char* name, MPI_Datarep_conversion_function_c* read,
                      MPI_Datarep_conversion_function_c* write, MPI_Datarep_extent_function* extent,
                      void* state);

void file_set_errhandler(Call& call, mpi::Errhandler& of_file, const mpi::Errhandler& handler);
void file_get_errhandler(Call& call, const mpi::Errhandler& of_file, MPI_Errhandler* handler);
void file_call_errhandler(Call& call, const mpi::Errhandler& of_file, int code);

}  // namespace core
}  // namespace bdmpi::calls
