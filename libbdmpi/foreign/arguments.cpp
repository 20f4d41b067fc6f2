#include "libbdmpi/foreign/arguments.hpp"

#include <cstdio>
#include <cstring>

#include "libbdmpi/mpi/later_names.hpp"
#include "libbdmpi/mpi/status.hpp"
#include "skins.hpp"

namespace bdmpi::foreign {
namespace {

constexpr int kUnset = Constant::kNone;

void store_envelope(const MPI_Status& native, Status* status) {
  status->source = kRanks.out(native.MPI_SOURCE);
  status->tag = kTags.out(native.MPI_TAG);
  status->is_cancelled = mpi::is_cancelled(native) ? 1 : 0;
  status->bytes = mpi::bytes_of_status(native);
}

}  // namespace

void* allocate(size_t bytes) {
  if (void* memory = std::malloc(bytes)) return memory;
  std::fprintf(stderr, "libbdmpi: cannot allocate %zu bytes for the arguments of an MPI call\n", bytes);
  std::abort();
}

void* attached_in(void* buffer) {
  const bool is_automatic = reinterpret_cast<uintptr_t>(buffer) == kBufferAutomatic;
  return is_automatic ? reinterpret_cast<void*>(mpi::kBufferAutomatic) : buffer;
}

int* weights_in(const int* weights) {
  const uintptr_t which = reinterpret_cast<uintptr_t>(weights) - kDialect.unweighted;
  return which == 0 ? MPI_UNWEIGHTED : which == 1 ? MPI_WEIGHTS_EMPTY : const_cast<int*>(weights);
}

MPI_Offset displacement_in(MPI_Offset displacement) {
  return displacement == kDialect.current_displacement ? MPI_DISPLACEMENT_CURRENT : displacement;
}

MPI_T_pvar_handle measure_in(MPI_T_pvar_handle handle) {
  return reinterpret_cast<uintptr_t>(handle) == kDialect.all_measures ? MPI_T_PVAR_ALL_HANDLES : handle;
}

const char* key_in(const char* key) {
  static constexpr auto kTooLong = [] {
    std::array<char, MPI_MAX_INFO_KEY + 2> text{};
    std::fill(text.begin(), text.end() - 1, 'k');
    return text;
  }();
  return key != nullptr && std::strlen(key) >= kLimits.info_key ? kTooLong.data() : key;
}

MPI_Status native_status(const Status& status) {
  MPI_Status native{};
  mpi::set_status(&native, kRanks.in(status.source), kTags.in(status.tag), status.bytes);
  mpi::set_cancelled(&native, status.is_cancelled != 0);
  native.MPI_ERROR = kErrors.in(status.error);
  return native;
}

void store_status(const MPI_Status& native, Status* status) {
  const MPI_Status before = native_status(*status);
  const Status kept = *status;
  store_envelope(native, status);
  // The program may keep anything in these, and not every value survives the way there and back.
  if (native.MPI_SOURCE == before.MPI_SOURCE) status->source = kept.source;
  if (native.MPI_TAG == before.MPI_TAG) status->tag = kept.tag;
  if (native.MPI_ERROR != before.MPI_ERROR) status->error = result_of(native.MPI_ERROR);
}

int copy_status(const void* from, void* to) {
  if (from == nullptr || to == nullptr)
    return result_of(MPII_Skin_MPI_Status_c2f(CallSite{}, nullptr, nullptr));
  std::memmove(to, from, kDialect.status_bytes);
  return MPI_SUCCESS;
}

StatusIn::StatusIn(const Status* status) : is_ignored_(status == nullptr) {
  if (status != nullptr) native_ = native_status(*status);
}

StatusInOut::~StatusInOut() {
  if (status_ != nullptr) store_status(native_, status_);
}

StatusesOut::StatusesOut(Status* statuses, int count)
    : statuses_(statuses), natives_(statuses != nullptr ? count : 0) {
  for (size_t index = 0; index < natives_.size(); ++index) {
    natives_[index] = {};
    natives_[index].MPI_SOURCE = natives_[index].MPI_ERROR = kUnset;
  }
}

StatusesOut::~StatusesOut() {
  for (size_t index = 0; index < natives_.size(); ++index) {
    const MPI_Status& native = natives_[index];
    auto* status =
        reinterpret_cast<Status*>(reinterpret_cast<char*>(statuses_) + index * kDialect.status_bytes);
    if (native.MPI_SOURCE != kUnset) store_envelope(native, status);
    if (native.MPI_ERROR != kUnset) status->error = result_of(native.MPI_ERROR);
  }
}

ptrdiff_t Text::written() const {
  const size_t length = strnlen(text_.data(), text_.size());
  return length < text_.size() ? static_cast<ptrdiff_t>(length) : -1;
}

ClippedText::~ClippedText() {
  if (written() < 0) return;
  const size_t length = std::min<size_t>(written(), limit_ - 1);
  *std::copy_n(text_.data(), length, to_) = '\0';
  if (length_ != nullptr) *length_ = static_cast<int>(length);
}

}  // namespace bdmpi::foreign
