// Reading and writing files. Each rank moves its own data during its own turn, in the call that starts the
// access: handing it to an aggregator would buffer all of it once more, and page ranks in to take it.
//
// Programs rely on the order that MPICH's collective accesses happen to give. So a collective write ends with
// a barrier, and in a file that is both read and written a blocking or split collective begins with one.
#include "libbdmpi/mpi/calls/file_access.hpp"

#include <optional>

#include "libbdmpi/mpi/calls/open_file.hpp"
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::calls::core {
namespace {

using mpi::fail;

// An access whose data has moved.
class Outcome final : public mpi::Request {
 public:
  uint64_t needed() override { return barrier ? barrier->needed() : 0; }
  mpi::Awaited awaited() override { return barrier ? barrier->awaited() : mpi::Awaited{}; }

  void finish(MPI_Status* status) override {
    if (barrier) barrier->finish(nullptr);
    mpi::set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, bytes);
    if (failure) throw mpi::Error(*failure);
  }

  uint64_t bytes = 0;
  std::optional<mpi::Error> failure;
  mpi::Started barrier;
};

void expect_own_pointer(const File& file) {
  if (file.has(MPI_MODE_SEQUENTIAL))
    fail(MPI_ERR_UNSUPPORTED_OPERATION, "fh was opened with MPI_MODE_SEQUENTIAL");
}

uint64_t position_of(const File& file, int64_t offset) {
  int64_t position = 0;
  if (offset < 0) fail(MPI_ERR_ARG, "offset is ", offset, ", which is negative");
  if (__builtin_mul_overflow(offset, file.etype_bytes, &position)) {
    fail(MPI_ERR_ARG, "offset is ", offset, ", which is too large");
  }
  file.view.check_range(position, 0);
  return position;
}

// Returns the bytes that the access takes in the file.
uint64_t check_access(Call& call, const File& file, int form, const Buffer& buffer) {
  if ((form & kWrite) != 0 && file.has(MPI_MODE_RDONLY))
    fail(MPI_ERR_READ_ONLY, "fh was opened with MPI_MODE_RDONLY");
  if ((form & kWrite) == 0 && file.has(MPI_MODE_WRONLY))
    fail(MPI_ERR_ACCESS, "fh was opened with MPI_MODE_WRONLY");
  if ((form & kShared) == 0) expect_own_pointer(file);
  if (buffer.bytes() % file.etype->size != 0) {
    fail(MPI_ERR_IO, "count and datatype make ", buffer.bytes(),
         " bytes, which is no multiple of the etype's ", file.etype->size);
  }
  return file.representation->bytes_in_file(call, buffer);
}

// The last rank learns the total once all have come, and moves the shared pointer for all.
uint64_t ordered_position(Call& call, File& file, uint64_t bytes) {
  uint64_t through_mine = bytes;
  const Buffer sum{reinterpret_cast<std::byte*>(&through_mine), 1, mpi::find_datatype(MPI_UINT64_T)};
  mpi::run_collective(call.runtime(), call.site,
                      mpi::start_scan(call.runtime(), *file.comm, mpi::CollectiveKind::kScan, sum, sum,
                                      {MPI_SUM, sum.type, mpi::find_kernel(MPI_SUM, *sum.type)}));
  const int last = file.comm->group->size() - 1;
  int64_t first = 0;
  if (file.comm->group->rank() == last)
    first = static_cast<int64_t>(file.shared.fetch_add(call.site, through_mine));
  file.broadcast(call, last, first);
  return first + through_mine - bytes;
}

// Advances `position` past what was moved, and returns the buffer's packed bytes that were.
uint64_t transfer(Call& call, File& file, bool writes, uint64_t& position, uint64_t bytes,
                  const Buffer& buffer) {
  if (bytes == 0 || file.view.tile->size == 0) return 0;
  file.view.check_range(position, bytes);
  std::optional<mpi::FileData::Lock> lock;
  if (file.is_atomic) lock.emplace(file.data, file.view.bounds(position, bytes), writes);
  if (writes) {
    file.representation->write(call, buffer, [&](const std::byte* data, uint64_t piece) {
      file.data.write(file.view, position, data, piece);
      position += piece;
    });
    return buffer.bytes();
  }
  const uint64_t present = file.view.present(position, bytes, file.data.size());
  return file.representation->read(call, buffer, present, [&](std::byte* data, uint64_t piece) {
    file.data.read(file.view, position, data, piece);
    position += piece;
  });
}

// A rank that fails still takes its part in a collective, so that the others do not wait for ever.
void perform(Call& call, File& file, int form, int64_t offset, const Buffer& buffer, Outcome& outcome) {
  const auto attempt = [&](auto step) {
    try {
      if (!outcome.failure) step();
    } catch (const mpi::Error& error) {
      outcome.failure = error;
    }
  };
  const bool is_collective = (form & kCollective) != 0;
  uint64_t bytes = 0;
  uint64_t position = 0;
  attempt([&] {
    if ((form & kAtOffset) != 0) position = position_of(file, offset);
    bytes = check_access(call, file, form, buffer);
  });
  if ((form & kShared) != 0 && is_collective) {
    position = ordered_position(call, file, bytes);
  } else if ((form & kShared) != 0 && bytes != 0) {
    position = file.shared.fetch_add(call.site, bytes);
  }
  uint64_t& pointer = (form & (kAtOffset | kShared)) != 0 ? position : file.position;
  attempt([&] { outcome.bytes = transfer(call, file, (form & kWrite) != 0, pointer, bytes, buffer); });
  if (is_collective && (form & kWrite) != 0) {
    outcome.barrier = mpi::start_barrier(call.runtime(), *file.comm, mpi::CollectiveKind::kBarrier);
  }
}

// An ordered access waits for all ranks anyway.
void wait_for_earlier_accesses(Call& call, File& file, int form) {
  if ((form & kCollective) == 0) return;
  file.expect_no_split();
  if ((form & kShared) == 0 && file.has(MPI_MODE_RDWR)) file.barrier(call);
}

void complete(Call& call, mpi::Request& outcome, MPI_Status* status) {
  if (outcome.needed() != 0) {
    call.runtime().wait(
        call.site, true, [&] { return outcome.needed(); }, [] {}, [&] { return outcome.awaited(); });
  }
  outcome.finish(status);
}

uint64_t sought(const File& file, uint64_t current, int64_t offset, int whence) {
  if (whence != MPI_SEEK_SET && whence != MPI_SEEK_CUR && whence != MPI_SEEK_END) {
    fail(MPI_ERR_ARG, "whence is ", whence, ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
  }
  uint64_t from = whence == MPI_SEEK_CUR ? current / file.etype_bytes : 0;
  if (whence == MPI_SEEK_END)
    from = (file.view.end(file.data.size()) + file.etype_bytes - 1) / file.etype_bytes;
  int64_t target = 0;
  if (__builtin_add_overflow(from, offset, &target) || target < 0) {
    fail(MPI_ERR_ARG, "offset is ", offset, ", which leads out of the view from position ", from);
  }
  return position_of(file, target);
}

}  // namespace

void file_access(Call& call, File& file, int form, int64_t offset, const Buffer& buffer, MPI_Status* status) {
  wait_for_earlier_accesses(call, file, form);
  Outcome outcome;
  perform(call, file, form, offset, buffer, outcome);
  complete(call, outcome, status);
}

void file_start(Call& call, File& file, int form, int64_t offset, const Buffer& buffer,
                MPI_Request* request) {
  auto outcome = std::make_unique<Outcome>();
  perform(call, file, form, offset, buffer, *outcome);
  if (outcome->failure && !outcome->barrier) throw mpi::Error(*outcome->failure);
  *request = hand_out(call, std::move(outcome));
}

void file_begin(Call& call, File& file, int form, int64_t offset, const Buffer& buffer) {
  wait_for_earlier_accesses(call, file, form);
  auto outcome = std::make_unique<Outcome>();
  perform(call, file, form, offset, buffer, *outcome);
  file.split = std::move(outcome);
  file.split_form = form;
}

void file_end(Call& call, File& file, int form, MPI_Status* status) {
  if (!file.split || file.split_form != form)
    fail(MPI_ERR_IO, "fh has no split collective of this kind to end");
  const std::unique_ptr<mpi::Request> outcome = std::move(file.split);
  complete(call, *outcome, status);
}

void file_seek(Call& /*call*/, File& file, int64_t offset, int whence) {
  expect_own_pointer(file);
  file.position = sought(file, file.position, offset, whence);
}

void file_seek_shared(Call& call, File& file, int64_t offset, int whence) {
  expect_own_pointer(file);
  file.together(call, "whence", whence, [] {});
  uint64_t position = 0;
  file.together(call, "offset", offset, [&] {
    position = sought(file, whence == MPI_SEEK_CUR ? file.shared.fetch_add(call.site, 0) : 0, offset, whence);
  });
  file.shared.reset(position);
}

void file_get_position(Call& /*call*/, File& file, MPI_Offset* offset) {
  expect_own_pointer(file);
  *offset = static_cast<MPI_Offset>(file.position / file.etype_bytes);
}

void file_get_position_shared(Call& call, File& file, MPI_Offset* offset) {
  *offset = static_cast<MPI_Offset>(file.shared.fetch_add(call.site, 0) / file.etype_bytes);
}

void file_get_byte_offset(Call& /*call*/, File& file, int64_t offset, MPI_Offset* displacement) {
  *displacement = file.view.offset_of(position_of(file, offset));
}

}  // namespace bdmpi::calls::core
