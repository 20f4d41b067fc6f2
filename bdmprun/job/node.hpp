// One run of bdmprun: joins the other masters, sets the node up, runs it and leaves.
#pragma once

#include "bdmprun/io/output.hpp"
#include "bdmprun/options/options.hpp"

namespace bdmpi {

// Returns the job's exit status, having printed whatever went wrong.
int run_node(const Options& options, Output::Form form);

}  // namespace bdmpi
