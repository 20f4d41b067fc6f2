// A fixture that reads graph files, and gives their edges or the error as text.
#pragma once

#include <gmock/gmock.h>

#include "libbdgraph/io/row_format.hpp"
#include "support/text.hpp"
#include "tests/support/process.hpp"

namespace bdgraph {

class Transcript : public EdgeSink {
 public:
  void edge(Id from, Id to, double weight) override {
    append(from) += '>';
    append(to);
    if (weight != 1) append_number(weight, text += ':');
    text += ' ';
  }
  void vertex(Id /*id*/) override {
    if (++vertices > 1000) throw BadEdge("too many vertices for a test");
  }
  void listed_vertex(Id id) override { append(id) += ' '; }

  std::string text;
  int vertices = 0;

 private:
  std::string& append(Id id) {
    append_id(id, id.name.empty() ? IdKind::kSigned : IdKind::kName, text);
    return text;
  }
};

class GraphInput : public testing::Test {
 protected:
  // The edges, then "undirected" if the graph is. Or the error, less the folder's name.
  std::string read(const std::string& content, const InputOptions& options = {},
                   const std::string& name = "g") {
    return read_paths({folder.write(name, content)}, options);
  }

  std::string read_paths(const std::vector<std::string>& paths, const InputOptions& options = {}) {
    Transcript transcript;
    Progress progress;
    try {
      traits = read_graph(paths, options, transcript, {folder.path(), 32 * kMiB}, progress);
    } catch (const Error& error) {
      return std::string(error.what()).substr(folder.path().size() + 1);
    }
    vertices = transcript.vertices;
    return transcript.text + (traits.directed ? "" : "undirected");
  }

  static std::string through(const bdmpi::test::Args& filter, const std::string& text) {
    return bdmpi::test::Command(filter).input(text).run().out;
  }

  void run_there(const std::string& script) const {
    const bdmpi::test::Result result =
        bdmpi::test::Command({"sh", "-ec", script}).in_folder(folder.path()).run();
    ASSERT_EQ(result.status, 0) << result;
  }

  bdmpi::test::TempDir folder;
  Traits traits;
  int vertices = 0;
};

}  // namespace bdgraph
