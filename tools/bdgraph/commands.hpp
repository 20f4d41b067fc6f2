// The commands of bdgraph. Each gets the words from its own name on, and returns the exit status.
#pragma once

#include "libbdgraph/engine/options.hpp"
#include "libbdgraph/store/store.hpp"

namespace bdgraph {

int gen_command(int argc, char** argv);
int import_command(int argc, char** argv);
int info_command(int argc, char** argv);
int run_command(int argc, char** argv);

// --mem and --scratch. What they leave out is filled in from the host.
void add_workspace_options(CommandLine& line, Workspace& workspace);
Workspace completed(Workspace workspace, int nodes_on_host = 1);

// Gives the command's `count` words, or nothing after it has printed its help.
std::optional<std::vector<std::string>> read_words(CommandLine& line, int argc, char** argv, size_t count,
                                                   const char* usage, const char* examples);

// Several lines, for `info` and after an import.
std::string describe(const Store& store);

}  // namespace bdgraph
