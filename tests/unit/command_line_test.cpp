#include "support/command_line.hpp"

#include <gmock/gmock.h>

#include "support/error.hpp"

namespace support {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// What was applied, in order, and then the other words.
std::vector<std::string> parsed(std::vector<std::string> words) {
  std::vector<std::string> seen;
  CommandLine line;
  for (const char* form : {"--output FILE", "--source ID", "--force"})
    line.add(form, "",
             [&](const Argument& argument) { seen.push_back(argument.option + ':' + argument.text); });
  words.insert(words.begin(), "command");
  std::vector<char*> argv;
  argv.reserve(words.size());
  for (std::string& word : words) argv.push_back(word.data());
  for (const std::string& word : line.parse(static_cast<int>(argv.size()), argv.data())) seen.push_back(word);
  return seen;
}

TEST(CommandLine, AppliesOptionsInOrderAmongOtherWords) {
  EXPECT_THAT(
      parsed({"a", "--source=1", "--force", "-", "-ox", "--source", "2", "--", "--force", "--output="}),
      ElementsAre("--source:1", "--force:", "--output:x", "--source:2", "a", "-", "--force", "--output="));
}

TEST(CommandLine, TakesAnyTextForAValue) {
  for (const std::string text : {"", "-5", "--force", "[1,2]", "a,b", "{}", "%%", "a=", "'a'", " "}) {
    EXPECT_THAT(parsed({"--source", text, "--force"}), ElementsAre("--source:" + text, "--force:"));
    EXPECT_THAT(parsed({"--source=" + text, "--force"}), ElementsAre("--source:" + text, "--force:"));
  }
}

TEST(CommandLine, NamesAMistake) {
  EXPECT_THAT([] { parsed({"--source"}); }, ThrowsMessage<UsageError>(HasSubstr("--source needs a value")));
  EXPECT_THAT(
      [] {
        parsed({"--sauce", "1"});
      },
      ThrowsMessage<UsageError>(HasSubstr("unknown option '--sauce'")));
  EXPECT_THAT([] { parsed({"--force=no"}); }, ThrowsMessage<UsageError>(HasSubstr("force")));
}

}  // namespace
}  // namespace support
