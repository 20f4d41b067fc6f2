// The core function of each row of the API table (generator/table.py), whose checks make its arguments.
// They count in 64 bits, and report an error by throwing mpi::Error.
#pragma once

#include <sys/types.h>

#include <span>

#include "libbdmpi/api/checks.hpp"

namespace bdmpi::api {

using mpi::Blocks;
using mpi::Buffer;
using mpi::Comm;
using mpi::Datatype;
using mpi::Reduction;

// Every send is buffered, and so complete at once: all share this handle.
inline constexpr MPI_Request kSentRequest = 0x6c000001;

// Gives the program a handle to a request on the call's communicator.
MPI_Request hand_out(Call& call, std::unique_ptr<mpi::Request> request);

namespace core {

// environment.cpp
void init(Call& call);
void init_thread(Call& call, int required, int* provided);
void finalize(Call& call);
void initialized(Call& call, int* flag);
void finalized(Call& call, int* flag);
void abort(Call& call, int code);
void query_thread(Call& call, int* provided);
void is_thread_main(Call& call, int* flag);
void get_processor_name(Call& call, char* name, int* length);
void get_version(Call& call, int* version, int* subversion);
void get_library_version(Call& call, char* version, int* length);
double wtime();
double wtick();
int pcontrol();
void entercritical(Call& call);
void exitcritical(Call& call);

// errors.cpp
void comm_create_errhandler(Call& call, MPI_Comm_errhandler_function* function, MPI_Errhandler* handler);
void comm_set_errhandler(Call& call, Comm& comm, MPI_Errhandler handler);
void comm_get_errhandler(Call& call, Comm& comm, MPI_Errhandler* handler);
void comm_call_errhandler(Call& call, Comm& comm, int code);
void errhandler_free(Call& call, MPI_Errhandler* handler);
void error_class(Call& call, int code, int* result);
void error_string(Call& call, int code, char* string, int* length);

// communicators.cpp
void comm_size(Call& call, Comm& comm, int* size);
void comm_rank(Call& call, Comm& comm, int* rank);
void comm_lsize(Call& call, Comm& comm, int* size);
void comm_lrank(Call& call, Comm& comm, int* rank);
void comm_nsize(Call& call, Comm& comm, int* size);
void comm_nrank(Call& call, Comm& comm, int* rank);
void comm_rrank(Call& call, Comm& comm, int* rank);
void comm_compare(Call& call, Comm& first, Comm& second, int* result);
void comm_dup(Call& call, Comm& comm, MPI_Comm* created);
void comm_split(Call& call, Comm& comm, int color, int key, MPI_Comm* created);
void comm_free(Call& call, MPI_Comm* handle);

// datatypes.cpp
void type_size(Call& call, const Datatype& type, CountOut size);
void type_get_extent(Call& call, const Datatype& type, CountOut lower_bound, CountOut extent);
void get_count(Call& call, const MPI_Status* status, const Datatype& type, CountOut count);
void reduce_local(Call& call, const Buffer& in, const Buffer& inout, const Reduction& reduction);

// point_to_point.cpp
void send(Call& call, Comm& comm, const Buffer& data, int destination, int tag);
void isend(Call& call, Comm& comm, const Buffer& data, int destination, int tag, MPI_Request* request);
void recv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Status* status);
void irecv(Call& call, Comm& comm, const Buffer& data, int source, int tag, MPI_Request* request);
void sendrecv(Call& call, Comm& comm, const Buffer& out, int destination, int send_tag, const Buffer& in,
              int source, int recv_tag, MPI_Status* status);
void sendrecv_replace(Call& call, Comm& comm, const Buffer& data, int destination, int send_tag, int source,
                      int recv_tag, MPI_Status* status);
void probe(Call& call, Comm& comm, int source, int tag, MPI_Status* status);
void iprobe(Call& call, Comm& comm, int source, int tag, int* flag, MPI_Status* status);

// completion.cpp
void wait(Call& call, MPI_Request* handle, MPI_Status* status);
void test(Call& call, MPI_Request* handle, int* flag, MPI_Status* status);
void waitall(Call& call, std::span<MPI_Request> handles, MPI_Status* statuses);
void testall(Call& call, std::span<MPI_Request> handles, int* flag, MPI_Status* statuses);
void waitany(Call& call, std::span<MPI_Request> handles, int* index, MPI_Status* status);
void testany(Call& call, std::span<MPI_Request> handles, int* index, int* flag, MPI_Status* status);
void waitsome(Call& call, std::span<MPI_Request> handles, int* count, int* indices, MPI_Status* statuses);
void testsome(Call& call, std::span<MPI_Request> handles, int* count, int* indices, MPI_Status* statuses);
void request_free(Call& call, MPI_Request* handle);

// collectives.cpp
void barrier(Call& call, Comm& comm);
void bcast(Call& call, Comm& comm, int root, const Buffer& data);
void reduce(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
            const Reduction& reduction);
void allreduce(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void scan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void exscan(Call& call, Comm& comm, const Buffer& send, const Buffer& recv, const Reduction& reduction);
void gather(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
void gatherv(Call& call, Comm& comm, int root, const Buffer& send, const Blocks& recv);
void scatter(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
void scatterv(Call& call, Comm& comm, int root, const Blocks& send, const Buffer& recv);
void allgather(Call& call, Comm& comm, const Buffer& send, const Blocks& recv);
void alltoall(Call& call, Comm& comm, const Blocks& send, const Blocks& recv);
void reduce_init(Call& call, Comm& comm, int root, const Buffer& send, const Buffer& recv,
                 const Reduction& reduction, MPI_Request* request);
void reduce_fine(Call& call, Comm& comm, int root, const Buffer& recv, size_t count,
                 const Reduction& reduction, MPI_Request* request);
void merge(Call& call, Comm& comm, int root, const Buffer& send, const int* send_ids, void* recv,
           int* recv_ids, size_t* recv_count, const Reduction& reduction);

// memory.cpp
int mlock(const void* address, size_t bytes);
int munlock(const void* address, size_t bytes);
void mlockall(Call& call, int flags);
int munlockall();
void* sbmalloc(size_t bytes);
void* sbrealloc(void* address, size_t bytes);
void sbfree(void* address);
int sbload(void* address);
int sbunload(void* address);
int sbloadall();
int sbunloadall();
void sbdiscard(Call& call, void* address, ssize_t bytes);
void print_vm_info(Call& call, const char* label);

}  // namespace core
}  // namespace bdmpi::api
