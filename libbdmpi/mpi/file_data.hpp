// One rank's descriptor of an MPI file, and its reads and writes through a view.
//
// Short runs that lie close together are sieved: the stretch that holds them is read whole, and for a write
// changed and written back under an exclusive lock. So that this undoes nobody's write, every other write
// takes a shared lock. No lock is held while a rank waits in MPI. Where locks do not work for some rank, no
// rank locks or sieves its writes. Otherwise a lock that fails is an error.
#pragma once

#include <string>

#include "common/sys.hpp"
#include "libbdmpi/mpi/file_view.hpp"

namespace bdmpi::mpi {

// Throws the Error whose class fits an errno value. Its text is "cannot <action> <path>: <cause>".
[[noreturn]] void fail_file(int number, const char* action, const std::string& path);

// Every call throws Error.
class FileData {
 public:
  // Keeps other ranks from a range while it lives.
  class Lock {
   public:
    Lock(FileData& file, Datatype::Span span, bool exclusive);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    FileData* holder_ = nullptr;  // Null if an outer lock covers it, or locks do not work.
    Datatype::Span span_;
  };

  explicit FileData(std::string path) : path_(std::move(path)) {}

  // `flags` are those of open(2).
  void open(int flags, int permissions);
  void close();

  const std::string& path() const { return path_; }
  int64_t size() const;
  void resize(int64_t bytes);
  void preallocate(int64_t bytes);
  void sync();
  // Clears `locks_work` if they do not. Opening to write has done so.
  void try_locks();

  // The range must be present. What another process has cut off since then reads as zeros.
  void read(const FileView& view, uint64_t position, std::byte* to, uint64_t bytes);
  void write(const FileView& view, uint64_t position, const std::byte* from, uint64_t bytes);

  bool sieves_reads = true;
  bool sieves_writes = true;
  bool locks_work = true;  // All ranks must agree before any of them writes.

 private:
  int fd() const;
  short weakest_lock() const;
  void unlock(Datatype::Span span);
  void read_at(int64_t offset, std::byte* to, uint64_t bytes);
  void write_at(int64_t offset, const std::byte* from, uint64_t bytes);

  std::string path_;
  sys::Fd fd_;
  bool is_readable_ = false;
  bool is_locked_ = false;
  int unlock_error_ = 0;
};

}  // namespace bdmpi::mpi
