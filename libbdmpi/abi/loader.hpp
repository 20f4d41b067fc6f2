// libbdmpi's dealings with the dynamic loader, when it stands in for MPICH.
#pragma once

namespace bdmpi::abi {

// True if Open MPI is among the process's libraries, so that the program passes handles that are not MPICH's.
bool open_mpi_is_loaded();

// Takes the master's entries out of LD_PRELOAD, so that commands which the rank runs are left alone.
void end_preloading();

}  // namespace bdmpi::abi
