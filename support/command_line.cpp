#include "support/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"

namespace support {
namespace {

// In reverse, as CLI11 wants them. After "--name=", as from an empty variable, it would take the next word
// for the value.
std::vector<std::string> words_for_parser(int argc, char** argv) {
  std::vector<std::string> words;
  bool are_options = true;
  for (const std::string_view word : std::span(argv + 1, argv + argc)) {
    are_options = are_options && word != "--";
    const bool is_empty = are_options && word.starts_with("--") && word.find('=') == word.size() - 1;
    words.emplace_back(word.substr(0, word.size() - (is_empty ? 1 : 0)));
    if (is_empty) words.emplace_back();
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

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
  struct HelpWanted {};
  CLI::App parser;
  parser.allow_extras()->set_help_flag();
  parser.add_flag_callback("-h,--help", [] { throw HelpWanted(); })->trigger_on_parse();
  for (const Option& entry : options_) {
    const std::string name = "--" + entry.name;
    const CLI::callback_t apply = [&entry, name](const CLI::results_t& values) {
      entry.apply(
          {name, entry.value.empty() ? "" : values.front()});  // After "{}", later versions add a mark.
      return true;
    };
    CLI::Option* option = parser.add_option(entry.name == "output" ? "-o," + name : name, apply);
    if (entry.value.empty()) option->expected(0)->disable_flag_override();
    option->trigger_on_parse();
  }
  try {
    parser.parse(words_for_parser(argc, argv));
  } catch (const HelpWanted&) {
    wants_help_ = true;
    return {};
  } catch (const CLI::ParseError& error) {
    const std::string last = argv[argc - 1];
    const bool lacks_value = std::string_view(error.what()).ends_with("missing");
    throw UsageError(lacks_value ? last + " needs a value" : error.what());
  }

  std::vector<std::string> words = parser.remaining();
  const auto separator = std::ranges::find(words, "--");
  const auto unknown = std::find_if(
      words.begin(), separator, [](const std::string& word) { return word.size() > 1 && word[0] == '-'; });
  if (unknown != separator) throw UsageError("unknown option " + in_quotes(*unknown));
  if (separator != words.end()) words.erase(separator);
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

}  // namespace support
