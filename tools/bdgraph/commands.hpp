// The commands of bdgraph. Each gets the words from its own name on, and returns the exit status.
#pragma once

#include "libbdgraph/session/options.hpp"
#include "libbdgraph/store/store.hpp"

namespace bdgraph {

int gen_command(int argc, char** argv);
int import_command(int argc, char** argv);
int info_command(int argc, char** argv);
int run_command(int argc, char** argv);
int walk_command(int argc, char** argv);
int extract_command(int argc, char** argv);
int calibrate_command(int argc, char** argv);
int predict_command(int argc, char** argv);
int partition_command(int argc, char** argv);
int train_command(int argc, char** argv);

// --mem and --scratch. What they leave out is filled in from the host.
void add_workspace_options(CommandLine& line, Workspace& workspace);
Workspace completed(Workspace workspace, int nodes_on_host = 1);

// Gives the command's `count` words and up to `more`, or nothing after it has printed its help.
std::optional<std::vector<std::string>> read_words(CommandLine& line, int argc, char** argv, size_t count,
                                                   const char* usage, const char* examples, size_t more = 0);

// With no -o, the output is the user's own file of that name, which may be replaced. Its folder is made.
void default_to_own_settings(JobOptions& options, const std::string& name);

// Several lines, for `info` and after an import.
std::string describe(const Store& store);
// Lines up the cells of rows: the first `text_columns` to the left, and the others to the right.
std::string table(const std::vector<std::vector<std::string>>& rows, size_t text_columns = 1);
// With three digits, in a unit from ns to s.
std::string duration(double seconds);

}  // namespace bdgraph
