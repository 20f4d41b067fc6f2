// usage: bdgraph-tables read FILE ROWS [COLUMN...] | write parquet|arrow
#include <unistd.h>

#include "libbdgraph/io/cells.hpp"
#include "tools/bdgraph-tables/tables.hpp"

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool reads = words.size() >= 3 && words[0] == "read";
  try {
    if (reads) {
      std::vector<int> columns;
      for (size_t word = 3; word < words.size(); ++word) columns.push_back(std::stoi(words[word]));
      bdgraph::tables::read(words[1], std::stoll(words[2]), columns);
    } else if (words.size() == 2 && words[0] == "write") {
      bdgraph::tables::write(words[1] == "parquet");
    } else {
      std::fputs("bdgraph-tables is run by bdgraph\n", stderr);
      return 2;
    }
    return std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    // The standard input is a socket, which leads back.
    std::string failure;
    bdgraph::cells::put_text(
        (reads ? "it cannot be read as a table: " : "it cannot be written: ") + std::string(error.what()),
        failure, bdgraph::cells::Kind::kFailure);
    std::fflush(stdout);
    return write(STDIN_FILENO, failure.data(), failure.size()) == std::ssize(failure) ? 1 : 2;
  }
}
