#include "libbdmpi/heap/shared_region.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>

#include "common/linux.hpp"
#include "common/scratch_folder.hpp"
#include "libbdmpi/heap/remote_access.hpp"
#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap {
namespace {

// Growing a file past the limit would raise SIGXFSZ.
bool within_file_limit(uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  errno = EFBIG;
  return bytes <= limit.rlim_cur;
}

// A caller could do nothing about it: the window's contents are gone, or cannot be changed.
void end_job_on(int error) {
  if (error == 0) return;
  MasterLine& master = Space::get().master();
  master.fail("%s",
              describe_scratch_error(error, "write back a shared window", master.scratch_folder()).c_str());
}

}  // namespace

SharedRegion::SharedRegion(Segment& segment, int local, uint64_t bytes) {
  bytes = round_up(bytes, kPageBytes);
  // What one rank could have, which is the budget less all that cannot be paged. No master leaves it at zero.
  const uint64_t limit = segment.rank(local).memory.anonymous_limit;
  const uint64_t usable = limit == 0 ? UINT64_MAX : limit;
  const uint64_t others = segment.node().shared_region_bytes;
  quota_ = std::min(bytes, std::max(kExtentBytes, excess(usable / 2, others / 2)));

  const std::string size = format_bytes(bytes);
  if (bytes <= std::max<uint64_t>(excess(usable / 4, others), 64 * kKiB)) {
    file_ = sys::Fd(sys::memfd_create("bdmpi-window", MFD_CLOEXEC));
    if (!file_ || !within_file_limit(bytes) || ftruncate(file_.get(), static_cast<off_t>(bytes)) != 0) {
      sys::throw_errno("cannot make " + size + " of shared memory");
    }
  } else {
    const char* folder = segment.config().scratch.data();
    file_ = sys::open_nameless(folder);
    // Space is set aside now, since a store to a full disk would be SIGBUS.
    if (!file_ || !within_file_limit(bytes) ||
        (errno = posix_fallocate(file_.get(), 0, static_cast<off_t>(bytes))) != 0) {
      const int error = errno;
      throw ScratchError(error,
                         describe_scratch_error(error, "take " + size + " for a shared window", folder));
    }
    on_disk_ = true;
  }
  map(bytes);
  charged_to_ = &segment;
  segment.node().shared_region_bytes += quota_;
  segment.wake_master();
}

SharedRegion::SharedRegion(const Ticket& ticket, uint64_t bytes)
    : quota_(ticket.quota), on_disk_(ticket.on_disk) {
  const std::string path = "/proc/" + std::to_string(ticket.process) + "/fd/" + std::to_string(ticket.fd);
  file_ = sys::Fd(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file_) sys::throw_errno("cannot open the first rank's shared memory, " + path);
  map(round_up(bytes, kPageBytes));
}

SharedRegion::~SharedRegion() {
  check_write_back();
  if (charged_to_ != nullptr) charged_to_->node().shared_region_bytes -= quota_;
  SharedRegion** link = &first_paged;
  while (*link != nullptr && *link != this) link = &(*link)->next_paged_;
  if (*link == this) *link = next_paged_;
}

SharedRegion::Ticket SharedRegion::ticket() const { return {getpid(), file_.get(), quota_, on_disk_}; }

void SharedRegion::map(uint64_t bytes) {
  // Huge pages need the alignment. The kernel gives it to shared memory only where it uses them by itself.
  const bool is_large = bytes >= 2 * kExtentBytes;
  mapping_ = sys::Mapping(file_.get(), 0, bytes, is_large ? kExtentBytes : kPageBytes);
  if (is_large) sys::raw_madvise(mapping_.data(), bytes, MADV_HUGEPAGE);
  if (is_paged()) next_paged_ = std::exchange(first_paged, this);
}

// It keeps the lowest extents. Ranks sweep, so keeping the same ones saves more than keeping the latest.
void SharedRegion::trim() {
  if (const long faults = count_faults(); std::exchange(faults_, faults) == faults) return;
  if (is_starved_of_space(file_.get())) end_job_on(ENOSPC);
  if (mapping_.size() <= quota_) return;
  sys::raw_madvise(mapping_.data(), mapping_.size(), MADV_DONTNEED);
  uint64_t kept = 0;
  for (uint64_t offset = 0; offset < mapping_.size(); offset += kExtentBytes) {
    if (kept + kExtentBytes > quota_) {
      end_job_on(sys::drop_cache(file_.get(), offset, mapping_.size() - offset));
      break;
    }
    std::array<unsigned char, kExtentBytes / kPageBytes> resident{};
    mincore(mapping_.data() + offset, std::min(kExtentBytes, mapping_.size() - offset), resident.data());
    for (const unsigned char page : resident) kept += (page & 1U) * kPageBytes;
  }
  faults_ = count_faults();
}

// A forked child shares the open file, and would use up the one report.
void SharedRegion::check_write_back() const {
  if (on_disk_ && getpid() == process_) end_job_on(take_write_back_error(file_.get()));
}

void SharedRegion::check_all() {
  for (const SharedRegion* region = first_paged; region != nullptr; region = region->next_paged_)
    region->check_write_back();
}

}  // namespace bdmpi::heap
