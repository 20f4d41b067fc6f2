// libbdmpi's dealings with the dynamic loader, when it stands in for another MPI.
#pragma once

namespace bdmpi::abi {

// The dlopen that libbdmpi's own hides.
using Dlopen = void* (*)(const char*, int) noexcept;
Dlopen real_dlopen() noexcept;

// Takes the master's entries out of LD_PRELOAD, so that commands which the rank runs are left alone.
void end_preloading();

}  // namespace bdmpi::abi
