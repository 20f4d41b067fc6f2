// bdmprun: the master of one node.
#include <cstdio>
#include <string>
#include <vector>

#include "bdmprun/io/descriptors.hpp"
#include "bdmprun/job/node.hpp"
#include "bdmprun/options/packed.hpp"
#include "bdmprun/process/environment.hpp"

int main(int argc, char** argv) {
  using namespace bdmpi;
  forget_outer_job();
  // Every master has the same command line, so one of them speaks for all.
  const bool speaks = managed_rank().value_or(0) == 0;
  try {
    reserve_standard_descriptors();
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto unpacked = unpack_arguments(words);
    const Options options = parse_options(Tool::kBdmprun, unpacked.value_or(words));
    if (options.help || options.version) {
      if (speaks) std::fputs(information(Tool::kBdmprun, options).c_str(), stdout);
      return 0;
    }
    return run_node(options, unpacked ? Output::Form::kRecords : Output::Form::kPlain);
  } catch (const UsageError& error) {
    if (speaks) std::fputs(complaint(Tool::kBdmprun, error).c_str(), stderr);
    return kUsageStatus;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bdmprun: %s\n", error.what());
    return 1;
  }
}
