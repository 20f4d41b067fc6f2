#include "libbdgraph/base/command_line.hpp"

#include <getopt.h>

#include <algorithm>

#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {

uint64_t Argument::whole(uint64_t least, uint64_t most) const {
  const std::optional value = parse<uint64_t>(text);
  if (!value || *value < least || *value > most) {
    reject("a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return *value;
}

double Argument::real(double least, double most) const {
  const std::optional value = parse<double>(text);
  if (!value || !(*value >= least && *value <= most)) {
    reject("a number from " + rounded(least) + " to " + rounded(most));
  }
  return *value;
}

const std::string& Argument::choice(const std::string& words) const {
  if (!is_among(text, words)) reject("one of: " + words);
  return text;
}

void Argument::reject(const std::string& wanted) const {
  throw UsageError(option + " takes " + wanted + "; not " + in_quotes(text));
}

void CommandLine::add(const std::string& form, std::string help, std::function<void(const Argument&)> apply) {
  const size_t end = std::min(form.find(' '), form.size());
  options_.push_back({form.substr(2, end - 2), form.substr(end), std::move(help), std::move(apply)});
}

void CommandLine::add(const std::string& form, std::string help, bool& flag) {
  add(form, std::move(help), [&flag](const Argument&) { flag = true; });
}

void CommandLine::add(const std::string& form, std::string help, std::string& text) {
  add(form, std::move(help), [&text](const Argument& argument) {
    if (argument.text.empty()) argument.reject("a name");
    text = argument.text;
  });
}

std::vector<std::string> CommandLine::parse(int argc, char** argv) {
  constexpr int kFirstCode = 256;
  constexpr int kWord = 1;
  std::vector<option> table;
  for (const Option& entry : options_) {
    const int code = entry.name == "output" ? 'o' : kFirstCode + static_cast<int>(table.size());
    table.push_back(
        {entry.name.c_str(), entry.value.empty() ? no_argument : required_argument, nullptr, code});
  }
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});

  std::vector<std::string> words;
  optind = 0;
  for (int code = 0, at = 1; (code = getopt_long(argc, argv, "-:ho:", table.data(), nullptr)) != -1;
       at = optind) {
    const size_t index = std::ranges::find(table, code, &option::val) - table.begin();
    if (code == 'h') {
      wants_help_ = true;
      return {};
    }
    if (code == kWord) {
      words.emplace_back(optarg);
    } else if (index < options_.size()) {
      options_[index].apply({"--" + options_[index].name, optarg == nullptr ? "" : optarg});
    } else {
      throw UsageError(code == ':' ? argv[at] + std::string(" needs a value")
                                   : "unknown option " + in_quotes(argv[at]));
    }
  }
  words.insert(words.end(), argv + optind, argv + argc);
  return words;
}

std::string CommandLine::help() const {
  constexpr size_t kColumn = 28;
  std::string text;
  for (const Option& entry : options_) {
    std::string form = (entry.name == "output" ? "  -o, --" : "  --") + entry.name + entry.value;
    form.resize(std::max(form.size() + 2, kColumn), ' ');
    text += form + entry.help + "\n";
  }
  return text;
}

}  // namespace bdgraph
