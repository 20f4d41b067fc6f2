// Files for tests: temporary folders, whole-file reads and writes, and the optional data sets.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace bdmpi::test {

// A new folder on a disk, never in RAM. It is removed with all that it holds.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Writes a file in the folder and returns its path.
  std::string write(const std::string& name, std::string_view content) const;
  // Everything below the folder, as sorted relative paths.
  std::vector<std::string> entries() const;

 private:
  std::string path_;
};

// Both throw std::system_error.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view content);

// The lines of `text`, without their newlines. Ranks print in any order, hence the sorted form.
std::vector<std::string> lines(std::string_view text);
std::vector<std::string> sorted_lines(std::string_view text);

// A file of the data sets in $BDMPI_TEST_DATA, or else in ../shared/data beside the checkout.
std::string shared_data(const std::string& name = "");

}  // namespace bdmpi::test

#define SKIP_WITHOUT_SHARED_DATA()                                \
  if (!std::filesystem::is_directory(bdmpi::test::shared_data())) \
  GTEST_SKIP() << "no data sets in " << bdmpi::test::shared_data()
