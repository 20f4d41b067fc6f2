// bdgraph calibrate. It starts two nodes on one host and one on another, if it has another, of two ranks
// each.
#include <filesystem>

#include "libbdgraph/planner/calibration.hpp"
#include "support/print.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {
namespace {

// What is not measured stays as the file that is replaced has it. One that cannot be read is never replaced:
// it may be from a later bdgraph, or have a slip in what its user wrote.
Profile earlier_profile(const std::string& path) {
  try {
    return std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path) ? read_profile(path)
                                                                                      : Profile();
  } catch (const Error& error) {
    throw Error(error.what() + ("; calibrate leaves " + path + " as it is, so mend or remove it"));
  }
}

std::string describe(const Profile& profile, const Profile& earlier) {
  std::vector<Words> links{{"a message", "ts", "tw", ""}};
  const auto add_link = [&](const char* name, Link Profile::*link) {
    const bool is_kept = (profile.*link).ts == (earlier.*link).ts;
    links.push_back(
        {name, duration((profile.*link).ts), duration((profile.*link).tw), is_kept ? "not measured" : ""});
  };
  add_link("within a node", &Profile::within_node);
  add_link("between nodes of a host", &Profile::between_nodes);
  add_link("between hosts", &Profile::between_hosts);
  std::vector<Words> memory{{"a word in a table of", "read", "write", "atomic"}};
  for (const AccessCosts& costs : profile.memory) {
    memory.push_back({bdmpi::format_bytes(static_cast<uint64_t>(costs.table_bytes)), duration(costs.read),
                      duration(costs.write), duration(costs.atomic)});
  }
  return table(links) + "\n" + table(memory) + "\n" +
         table(
             {{"a step through a list", duration(profile.step)},
              {"a row", duration(profile.row)},
              {"a division", duration(profile.divide)},
              {"the disk", bdmpi::format_bytes(static_cast<uint64_t>(profile.disk_bytes_a_second)) + "/s"}});
}

void measure(const JobOptions& options) {
  const World world;
  std::optional<NewFile> output;
  if (world.rank == 0) output.emplace(options.output, options.if_present());
  const Profile earlier = output ? earlier_profile(options.output) : Profile();
  Profile profile = earlier;
  calibrate(world, options.workspace, profile);
  if (!output) return;
  output->file().write(contents_of(to_json(profile)));
  output->commit();
  if (!options.quiet) print_error("{}\nwrote {}\n", describe(profile, earlier), options.output);
}

}  // namespace

int calibrate_command(int argc, char** argv) {
  JobOptions options;
  Launch launch{.nodes = 2, .ranks_on_node = 2, .hosts = "", .trace = "", .running = "2"};
  CommandLine line;
  add_output_options(line, options);
  add_workspace_options(line, options.workspace);
  line.add("--hosts A,B", "measure the first, and its link to the second", launch.hosts);
  if (!read_words(line, argc, argv, 0, "calibrate [options] [-o PROFILE]",
                  "  bdgraph calibrate                  (writes ~/.config/bdgraph/profile.json)\n"
                  "  bdgraph calibrate --hosts a,b -o cluster.json\n")) {
    return 0;
  }
  default_to_own_settings(options, kProfileName);
  if (is_rank()) return run_as_rank("bdgraph", [&] { measure(of_rank(options)); });

  if (const Words hosts = host_names(launch); !hosts.empty()) {
    launch.hosts = hosts[0] + "," + hosts[0];
    if (const auto other = std::ranges::find_if(hosts, [&](const auto& host) { return host != hosts[0]; });
        other != hosts.end()) {
      launch.hosts += "," + *other;
      launch.nodes = 3;
    }
  }
  check_writable(options);
  earlier_profile(options.output);
  become(launcher(launch, options, nullptr, {argv, argv + argc}));
}

}  // namespace bdgraph
