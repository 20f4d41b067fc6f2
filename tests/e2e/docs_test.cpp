// The docs tell the truth: their commands run, their links lead somewhere, and help and man pages agree.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <sstream>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

// The words that are options, on the lines that `wanted` picks.
template <class Wanted>
std::set<std::string> options_in(std::string text, Wanted wanted) {
  std::erase_if(text, [](char c) { return c == '\\' || c == '"' || c == ','; });
  std::set<std::string> options;
  std::string previous;
  for (const std::string& line : lines(text)) {
    const size_t description = line.starts_with("  ") ? line.find("  ", 2) : std::string::npos;
    std::istringstream words(wanted(previous, line) ? line.substr(0, description) : "");
    for (std::string word; words >> word;) {
      if (word.size() > 1 && word[0] == '-') options.insert(word.substr(0, word.find('=')));
    }
    previous = line;
  }
  return options;
}

std::set<std::string> helped_options(const std::string& help) {
  return options_in(help, [](const auto&, const std::string& line) { return line.starts_with("  -"); });
}

std::set<std::string> documented_options(const std::string& command) {
  return options_in(
      read_file(source_path("man/man1/" + command + ".1")),
      [](const std::string& previous, const auto&) { return previous == ".TP" || previous == ".TQ"; });
}

std::string help_of(const Args& command) {
  const Result result = Command(command + Args{"--help"}).run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::AllOf(HasSubstr("usage: "), HasSubstr("xample"))) << result;
  return result.out;
}

TEST(Docs, HelpAndManualListTheSameOptions) {
  EXPECT_EQ(helped_options(help_of({tool("bdmpiexec")})), documented_options("bdmpiexec"));
  EXPECT_THAT(help_of({tool("bdmprun")}),
              testing::AllOf(HasSubstr("-mem"), testing::Not(HasSubstr("-hosts"))));
  EXPECT_EQ(helped_options(help_of({tool("bdmpicc")})), documented_options("bdmpicc"));
  for (const std::string command : {"bdgraph", "bdprof"}) {
    std::set<std::string> helped{"-h", "--help", "--version"};
    for (const std::string& line : lines(help_of({tool(command)}))) {
      if (line.starts_with("  ") && line[2] != ' ' && !line.starts_with("  bd"))
        helped.merge(helped_options(help_of({tool(command), line.substr(2, line.find(' ', 2) - 2)})));
    }
    EXPECT_EQ(helped, documented_options(command));
  }
  for (const std::string command : {"bdmpiexec", "bdmprun", "bdgraph", "bdprof"})
    EXPECT_EQ(Command({tool(command), "--version"}).run().out, command + " (BDMPI) " BDMPI_RELEASE "\n");
}

std::vector<fs::path> pages() {
  std::vector<fs::path> found{source_path("README.md"), source_path("CONTRIBUTING.md")};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

// As GitHub makes them of headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : lines(read_file(page))) {
    std::string anchor;
    for (const char c : line.starts_with('#') ? line.substr(line.find(' ') + 1) : "") {
      if (c == ' ' || c == '-' || c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0)
        anchor += c == ' ' ? '-' : static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST(Docs, LinksLeadSomewhere) {
  for (const fs::path& page : pages()) {
    const std::string text = read_file(page);
    for (size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string link = text.substr(at, text.find(')', at) - at);
      if (link.starts_with("http")) continue;
      const size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (hash != std::string::npos) {
        EXPECT_TRUE(anchors_of(target).contains(link.substr(hash + 1))) << page << ": " << link;
      }
    }
  }
}

// The lines of its sh blocks that run one of BDMPI's commands.
std::vector<std::string> commands_of(const fs::path& page) {
  std::vector<std::string> commands;
  bool in_block = false;
  for (const std::string& line : lines(read_file(page))) {
    if (line.starts_with("```")) in_block = line == "```sh";
    if (in_block && (line.starts_with("bd") || line.starts_with("mpiexec "))) commands.push_back(line);
  }
  return commands;
}

// The files that the pages take for granted.
void furnish(const TempDir& folder) {
  std::string edges;
  for (int vertex = 0; vertex < 100; ++vertex)
    edges += std::to_string(vertex) + " " + std::to_string(vertex * 7 % 99 + 1) + "\n";
  folder.write("web.txt", edges);
  folder.write("roads.gr", "p sp 3 2\na 1 2 5\na 2 3 1\n");
  fs::copy_file(source_path("examples/ring.c"), folder / "prog.c");
  fs::copy_file(source_path("examples/graph/sssp.cpp"), folder / "sssp.cpp");
  fs::copy_file(example("ring"), folder / "prog");
  for (const Args& args :
       {Args{tool("bdgraph"), "import", "web.txt", "-o", "web.bdg"}, Args{"gzip", "web.txt"}})
    ASSERT_EQ(Command(args).in_folder(folder.path()).run().status, 0);
}

TEST(Docs, CommandsRunAsTheyAreWritten) {
  size_t count = 0;
  for (const fs::path& page : pages()) {
    std::vector<std::string> commands = commands_of(page);
    // tests/tutorials.py follows those.
    if (commands.empty() || page.stem().string().starts_with("tutorial")) continue;
    const TempDir folder;
    furnish(folder);
    for (std::string& command : commands) {
      boost::replace_all(command, "/local/scratch", ".");
      if (command.starts_with("mpiexec ")) command.replace(0, 7, BDMPI_TEST_MPICH_MPIEXEC);
      if (command.find("-o web.bdg") != std::string::npos) fs::remove(folder / "web.bdg");
      // With this launcher, every host is this one.
      const Result result = Command({"sh", "-c", "PATH=$0:$PATH; " + command, tool("")})
                                .in_folder(folder.path())
                                .env("HYDRA_LAUNCHER", "fork")
                                .env("XDG_CONFIG_HOME", folder.path())
                                .run();
      EXPECT_EQ(result.status, 0) << page << result;
      ++count;
    }
  }
  EXPECT_GT(count, 15);
}

}  // namespace
}  // namespace bdmpi::test
