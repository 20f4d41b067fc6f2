#include "tests/support/files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "common/sys.hpp"

namespace bdmpi::test {

namespace fs = std::filesystem;

TempDir::TempDir() : path_(sys::default_scratch_folder() + "/bdmpi-test.XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) sys::throw_errno("cannot create " + path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, std::string_view content) const {
  write_file(*this / name, content);
  return *this / name;
}

std::vector<std::string> TempDir::entries() const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    names.push_back(entry.path().lexically_relative(path_));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) sys::throw_errno("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

void write_file(const std::string& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) sys::throw_errno("cannot write " + path);
}

std::vector<std::string> lines(std::string_view text) {
  std::vector<std::string> result;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size());
    result.emplace_back(text.substr(0, length));
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return result;
}

std::vector<std::string> sorted_lines(std::string_view text) {
  std::vector<std::string> result = lines(text);
  std::sort(result.begin(), result.end());
  return result;
}

std::string shared_data(const std::string& name) {
  const char* chosen = std::getenv("BDMPI_TEST_DATA");
  return (fs::path(chosen != nullptr ? chosen : BDMPI_SOURCE_DIR "/../shared/data") / name)
      .lexically_normal();
}

}  // namespace bdmpi::test
