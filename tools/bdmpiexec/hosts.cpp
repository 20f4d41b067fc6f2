#include "tools/bdmpiexec/hosts.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <system_error>

#include "bdmprun/text/files.hpp"

namespace bdmpi {
namespace {

// The name becomes an argument of ssh, so it must not look like an option.
bool is_host_name(std::string_view name) {
  return !name.empty() && name.front() != '-' && std::all_of(name.begin(), name.end(), [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '_' || c == '@';
  });
}

std::string entry(std::span<const std::string_view> words, const std::string& origin) {
  const std::string_view host = words.front();
  const size_t colon = host.find(':');
  if (!is_host_name(host.substr(0, colon)) ||
      (colon != std::string_view::npos && !parse_number(host.substr(colon + 1)))) {
    throw UsageError(origin + ": '" + std::string(host) + "' is not a host name");
  }
  std::string line(host.substr(0, colon));
  for (const std::string_view setting : words.subspan(1)) line.append(" ").append(setting);
  return line;
}

std::string host_of(const std::string& entry) { return entry.substr(0, entry.find(' ')); }

}  // namespace

std::string host_file_text(const std::vector<std::string>& entries, int nodes) {
  std::string text;
  std::string last_host;
  for (size_t node = 0; std::cmp_less(node, nodes); ++node) {
    const std::string& each = entries[node % entries.size()];
    // Hydra merges neighbours of one name and adds up their counts, but refuses to be told a setting twice.
    const std::string host = host_of(each);
    text += (std::exchange(last_host, host) == host ? host : each) + '\n';
  }
  return text;
}

std::vector<std::string> host_entries(const Options& options) {
  const bool in_file = !options.host_file.empty();
  if (!in_file && options.hosts.empty()) return {};
  const std::string origin = in_file ? "-f " + options.host_file : "-hosts";

  std::vector<std::string> entries;
  if (in_file) {
    if (access(options.host_file.c_str(), R_OK) != 0) {
      const std::string reason = std::generic_category().message(errno);
      throw UsageError(origin + ": " + reason);
    }
    const std::string text = read_file(options.host_file);
    for (const std::string_view line : split(text, "\n")) {
      const auto words = split(line.substr(0, line.find('#')), " \t\r");
      if (!words.empty()) entries.push_back(entry(words, origin));
    }
  } else {
    for (const std::string_view host : split(options.hosts, ","))
      entries.push_back(entry({&host, 1}, origin));
  }
  if (options.counts_only_ranks()) {
    std::set<std::string> seen;
    std::erase_if(entries, [&](const std::string& each) { return !seen.insert(host_of(each)).second; });
    entries.resize(std::min<size_t>(entries.size(), options.ranks.value_or(1)));
  }
  if (entries.empty()) throw UsageError(origin + " names no host");
  return entries;
}

}  // namespace bdmpi
