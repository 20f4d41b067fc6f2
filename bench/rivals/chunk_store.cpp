#include "chunk_store.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kBlock = 4096;
constexpr size_t kFewestBuffers = 3;
constexpr size_t kMostBuffers = 64;

uint64_t whole_blocks(uint64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

uint64_t resident_bytes() {
  unsigned long pages = 0;
  std::FILE* file = std::fopen("/proc/self/statm", "r");
  const bool found = file != nullptr && std::fscanf(file, "%*u %lu", &pages) == 1;
  if (file != nullptr) std::fclose(file);
  if (!found) throw std::runtime_error("cannot read /proc/self/statm");
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

Memory::Memory(size_t bytes) : bytes_(std::max<size_t>(bytes, 1)) {
  start_ = mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start_ == MAP_FAILED) throw std::runtime_error("cannot allocate " + std::to_string(bytes) + " bytes");
  madvise(start_, bytes_, MADV_HUGEPAGE);
  for (size_t at = 0; at < bytes_; at += kBlock) as()[at] = 0;
}

Memory& Memory::operator=(Memory&& other) noexcept {
  std::swap(start_, other.start_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Memory::~Memory() {
  if (start_ != nullptr) munmap(start_, bytes_);
}

ChunkStore::ChunkStore(const std::string& folder, uint64_t budget)
    : folder_(folder), budget_(budget), buffer_bytes_(chunk_bytes()), transfers_(kFewestBuffers) {
  ring_ = Memory(transfers_.size() * buffer_bytes_);
  std::string path = folder + "/rival.XXXXXX";
  file_ = mkstemp(path.data());
  if (file_ < 0) fail("create a file", errno);
  unlink(path.c_str());
  const int error = fcntl(file_, F_SETFL, O_DIRECT) != 0 ? errno : -io_setup(kMostBuffers, &context_);
  if (error != 0) {
    close(file_);
    fail("use direct, asynchronous I/O", error);
  }
}

ChunkStore::~ChunkStore() {
  io_destroy(context_);  // Waits for the transfers under way.
  close(file_);
}

size_t ChunkStore::chunk_bytes() const { return std::min(whole_blocks(budget_ / 128), 4 * kMiB); }

void ChunkStore::append(const void* data, size_t bytes) {
  for (const char* from = static_cast<const char*>(data); bytes > 0;) {
    const size_t piece = std::min(bytes, buffer_bytes_ - staged_);
    std::memcpy(buffer(submitted_) + staged_, from, piece);
    from += piece;
    bytes -= piece;
    staged_ += piece;
    if (staged_ == buffer_bytes_) write_staged();
  }
}

void ChunkStore::end_chunk() {
  chunks_.push_back({chunk_start_, written_ + staged_ - chunk_start_});
  staged_ = whole_blocks(staged_);
  if (staged_ == buffer_bytes_) write_staged();
  chunk_start_ = written_ + staged_;
}

void ChunkStore::write_staged() {
  // A write past the end of the file would be synchronous. If the disk is full, the write says so.
  constexpr uint64_t kStep = 64;
  if (submitted_ % kStep == 0) static_cast<void>(fallocate(file_, 0, written_, kStep * buffer_bytes_));
  io_prep_pwrite(&transfer(submitted_).request, file_, buffer(submitted_), staged_, written_);
  submit(transfer(submitted_++));
  written_ += staged_;
  staged_ = 0;
  await(transfer(submitted_));
}

void ChunkStore::start_reading(bool cache) {
  if (staged_ > 0) write_staged();
  for (Transfer& write : transfers_) await(write);
  if (fdatasync(file_) != 0) fail("write", errno);

  buffer_bytes_ = kBlock;
  for (const Chunk& chunk : chunks_) buffer_bytes_ = std::max(buffer_bytes_, whole_blocks(chunk.bytes));
  transfers_.resize(std::clamp(6 * chunk_bytes() / buffer_bytes_, kFewestBuffers, kMostBuffers));
  ring_ = Memory();
  ring_ = Memory(transfers_.size() * buffer_bytes_);

  // The kernel charges its page tables and requests to the process too.
  const uint64_t needed = resident_bytes() + kMiB + budget_ / 256;
  if (needed > budget_)
    throw std::runtime_error("--mem must be at least " + std::to_string(needed / kMiB + 1) +
                             " for this data");
  fill_cache(cache ? budget_ - needed : 0);

  submitted_ = 0;
  read_ahead();
}

void ChunkStore::fill_cache(uint64_t room) {
  room = std::min(room, written_);
  cache_ = Memory(room);
  uint64_t used = 0;
  for (size_t index = 0; index < chunks_.size(); ++index) {
    Chunk& chunk = chunks_[index];
    const uint64_t bytes = whole_blocks(chunk.bytes);
    // The cache fills in step with the sweep.
    if (bytes > 0 && __int128_t{used + bytes} * written_ > __int128_t{chunk.offset + bytes} * room) {
      streamed_.push_back(index);
      continue;
    }
    chunk.cached = cache_.as() + used;
    used += bytes;
    io_prep_pread(&transfers_[0].request, file_, chunk.cached, bytes, chunk.offset);
    submit(transfers_[0]);
    await(transfers_[0]);
  }
}

std::span<const char> ChunkStore::next_bytes() {
  read_ahead();  // Into the buffer of the chunk before.
  const Chunk& chunk = chunks_[position_++ % chunks_.size()];
  if (chunk.cached != nullptr) return {chunk.cached, chunk.bytes};
  await(transfer(consumed_));
  return {buffer(consumed_++), chunk.bytes};
}

void ChunkStore::read_ahead() {
  for (; !streamed_.empty() && submitted_ < consumed_ + transfers_.size(); ++submitted_) {
    const Chunk& chunk = chunks_[streamed_[submitted_ % streamed_.size()]];
    io_prep_pread(&transfer(submitted_).request, file_, buffer(submitted_), whole_blocks(chunk.bytes),
                  chunk.offset);
    submit(transfer(submitted_));
  }
}

void ChunkStore::submit(Transfer& transfer) {
  iocb* request = &transfer.request;
  request->data = &transfer;
  if (const int result = io_submit(context_, 1, &request); result != 1) fail("start a transfer", -result);
  transfer.active = true;
}

void ChunkStore::await(Transfer& transfer) {
  while (transfer.active) {
    io_event event{};
    const int count = io_getevents(context_, 1, 1, &event, nullptr);
    if (count == -EINTR) continue;
    if (count != 1) fail("wait for a transfer", -count);
    const bool reading = event.obj->aio_lio_opcode == IO_CMD_PREAD;
    if (const auto result = static_cast<long>(event.res); event.res != event.obj->u.c.nbytes)
      fail(reading ? "read" : "write", result < 0 ? -result : (reading ? EIO : ENOSPC));
    static_cast<Transfer*>(event.data)->active = false;
  }
}

void ChunkStore::fail(const char* action, int error) const {
  throw std::runtime_error(std::string("cannot ") + action + " in " + folder_ + ": " + std::strerror(error));
}
