// The rack file: a line "HOST RACK" for each host, with # for comments.
#include <algorithm>
#include <fstream>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"
#include "tools/bdprof/trace.hpp"

namespace bdprof {
namespace {

constexpr const char* kBlanks = " \t\r";
constexpr const char* kByteOrderMark = "\xef\xbb\xbf";

std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(kBlanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::map<std::string, std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail_with_errno("cannot open the rack file " + path);
  std::map<std::string, std::string> rack_of;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.starts_with(kByteOrderMark)) line.erase(0, 3);
    line = trimmed(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::string where = path + ", line " + std::to_string(number) + ": ";
    if (line.find_first_of(std::string("\0\r", 2)) != std::string::npos)
      throw Error(where + "this is not UTF-8 text with line feeds");
    const size_t gap = line.find_first_of(kBlanks);
    if (gap == std::string::npos) throw Error(where + "expected a host and its rack, not " + in_quotes(line));
    const std::string rack = trimmed(line.substr(gap));
    const auto entry = rack_of.emplace(line.substr(0, gap), rack).first;
    if (entry->second != rack) throw Error(where + in_quotes(entry->first) + " is in another rack already");
  }
  if (file.bad()) fail_with_errno("cannot read the rack file " + path);
  return rack_of;
}

}  // namespace

void Trace::read_racks(const std::string& path) {
  const std::map<std::string, std::string> rack_of = read_lines(path);
  std::vector<std::string> unlisted;
  for (Host& host : hosts) {
    auto entry = rack_of.end();
    for (const std::string& name : {host.machine + '/' + std::to_string(&host - hosts.data()), host.name,
                                    host.machine, host.machine.substr(0, host.machine.find('.'))}) {
      if (entry == rack_of.end()) entry = rack_of.find(name);
    }
    if (entry == rack_of.end()) unlisted.push_back(host.name);
    const std::string rack = entry == rack_of.end() ? "(no rack)" : entry->second;
    host.rack = static_cast<int>(std::ranges::find(racks, rack) - racks.begin());
    if (host.rack == std::ssize(racks)) racks.push_back(rack);
  }
  if (unlisted.empty()) return;
  warnings.push_back(path + " gives no rack for " + counted(unlisted.size(), "host") + ", such as " +
                     in_quotes(unlisted.front()));
}

}  // namespace bdprof
