// The core functions of api/generator/table/environment.py.
#pragma once

#include "libbdmpi/mpi/calls/core.hpp"

namespace bdmpi::calls {

// For MPI_Init and for each session. The first call joins the job, and the rank may exit after the last.
void begin_using_mpi(bool threaded);
void end_using_mpi(Call& call);

}  // namespace bdmpi::calls

namespace bdmpi::calls::core {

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

}  // namespace bdmpi::calls::core
