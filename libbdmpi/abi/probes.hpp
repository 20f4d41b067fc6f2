// Keeps a library's own fallbacks for the calls that later_calls.c only refuses.
#pragma once

namespace bdmpi::abi {

// A weak reference asks whether a call exists, as mpi4py's do. These set each one that the loader has bound
// to a refusal back to null: in all that is loaded, or in the library that dlopen gave `handle` for.
void hide_refusals();
void hide_refusals_from(void* handle);

}  // namespace bdmpi::abi
