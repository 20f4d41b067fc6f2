#include "libbdmpi/mpi/file_view.hpp"

#include <algorithm>

#include "libbdmpi/mpi/error.hpp"

namespace bdmpi::mpi {

void FileView::check(bool for_writing) const {
  int64_t least = 0;
  int64_t end = 0;
  tile->for_each_run(0, tile->size, [&](int64_t offset, uint64_t bytes) {
    if (offset < 0) fail(MPI_ERR_IO, "filetype has the negative displacement ", offset);
    if (offset < least) fail(MPI_ERR_IO, "filetype's displacements fall from ", least, " to ", offset);
    if (offset < end && for_writing) {
      fail(MPI_ERR_IO, "filetype overlaps itself at ", offset, ", but the file is open for writing");
    }
    least = offset;
    end = offset + static_cast<int64_t>(bytes);
  });
  if (tile->extent < 0) fail(MPI_ERR_IO, "filetype has the negative extent ", tile->extent);
}

void FileView::check_range(uint64_t position, uint64_t bytes) const {
  if (tile->size == 0) return;
  int64_t end = 0;
  if (__builtin_add_overflow(position, bytes, &end) ||
      __builtin_mul_overflow(end / tile->size, tile->extent, &end) ||
      __builtin_add_overflow(end, tile->true_ub, &end) || __builtin_add_overflow(end, displacement, &end)) {
    fail(MPI_ERR_ARG, "the offset is beyond the largest possible file");
  }
}

void FileView::for_each_run(uint64_t position, uint64_t bytes,
                            FunctionRef<void(int64_t, uint64_t)> use) const {
  tile->for_each_run(position, bytes, [&](int64_t offset, uint64_t run) { use(displacement + offset, run); });
}

int64_t FileView::offset_of(uint64_t position) const {
  int64_t result = displacement;
  if (tile->size != 0)
    for_each_run(position, 1, [&](int64_t offset, uint64_t /*bytes*/) { result = offset; });
  return result;
}

Datatype::Span FileView::bounds(uint64_t position, uint64_t bytes) const {
  Datatype::Span span{INT64_MAX, 0};
  for_each_run(position, bytes, [&](int64_t offset, uint64_t run) {
    span = {std::min(span.first, offset), std::max(span.last, offset + static_cast<int64_t>(run))};
  });
  return span;
}

uint64_t FileView::present(uint64_t position, uint64_t bytes, int64_t size) const {
  if (tile->size == 0) return 0;
  // The tiles that end within the file need no search.
  uint64_t done = 0;
  if (const int64_t room = size - displacement - tile->true_ub; room >= 0) {
    if (tile->extent == 0) return bytes;
    const uint64_t whole = (room / tile->extent + 1) * tile->size;
    done = std::min(bytes, whole - std::min(whole, position));
  }
  bool ended = false;
  for (uint64_t piece = 4096; !ended && done < bytes; piece *= 2) {
    for_each_run(position + done, std::min(piece, bytes - done), [&](int64_t offset, uint64_t run) {
      if (ended) return;
      const uint64_t there = std::clamp<int64_t>(size - offset, 0, static_cast<int64_t>(run));
      done += there;
      ended = there < run;
    });
  }
  return done;
}

uint64_t FileView::end(int64_t size) const {
  return present(0, tile->extent == 0 ? tile->size : INT64_MAX, size);
}

}  // namespace bdmpi::mpi
