#include "libbdmpi/heap/scratch_file.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/proc.hpp"
#include "common/turn_plan.hpp"
#include "tests/support/files.hpp"

namespace bdmpi::heap {
namespace {

// Reads an extent of the file as the master does, and asks the kernel how it has mapped that.
bool is_read_as_huge_page(int fd) {
  EXPECT_EQ(ftruncate(fd, kExtentBytes), 0);
  void* room = mmap(nullptr, 2 * kExtentBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto start = reinterpret_cast<uintptr_t>(room);
  char* extent = static_cast<char*>(room) + (round_up(start, kExtentBytes) - start);
  EXPECT_EQ(mmap(extent, kExtentBytes, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0), extent);
  madvise(extent, kExtentBytes, MADV_HUGEPAGE);
  const auto in_huge_pages = [] {
    const proc::Text text("/proc/self/smaps_rollup");
    return text.number("\nFilePmdMapped:") + text.number("\nShmemPmdMapped:");
  };
  const uint64_t before = in_huge_pages();
  EXPECT_EQ(std::count(extent, extent + kExtentBytes, 0), kExtentBytes);
  const bool is_huge = in_huge_pages() > before;
  munmap(room, 2 * kExtentBytes);
  return is_huge;
}

// A rank that wrongly finds none stops using the file's mapping, and so would never learn better.
TEST(ScratchFile, OnlyItsFileSystemDecidesThatItHasNoHugePages) {
  const test::TempDir disk;
  for (const char* folder : {disk.path().c_str(), "/dev/shm"}) {
    ScratchFile file;
    ASSERT_EQ(file.open(folder), 0) << folder;
    const bool has_them = is_read_as_huge_page(file.second_fd());
    EXPECT_TRUE(file.has_huge_pages()) << folder;
    for (int extent = 0; extent < 100; ++extent) file.note_whole_extent(false, folder);
    EXPECT_EQ(file.has_huge_pages(), has_them) << folder;
    file.note_whole_extent(true, folder);
    file.note_whole_extent(false, folder);
    EXPECT_TRUE(file.has_huge_pages()) << folder;
    file.close();
  }
}

}  // namespace
}  // namespace bdmpi::heap
