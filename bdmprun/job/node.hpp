// One run of bdmprun: joins the other masters, sets the node up, runs it and leaves.
#pragma once

#include "launch/io/output.hpp"
#include "launch/options/options.hpp"

namespace bdmpi {

// Returns the job's exit status, having printed whatever went wrong.
int run_node(const Options& options, Output::Form form);

}  // namespace bdmpi
