#include "launch/host/scratch.hpp"

#include <linux/magic.h>
#include <sys/statfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "common/linux.hpp"
#include "common/scratch_folder.hpp"
#include "common/sys.hpp"
#include "support/error.hpp"

namespace bdmpi {
namespace {

bool is_on_network(const std::string& folder) {
  constexpr uint32_t kLustre = 0x0bd00bd0;
  constexpr uint32_t kGpfs = 0x47504653;
  constexpr uint32_t kBeegfs = 0x19830326;
  constexpr uint32_t kPanfs = 0xaad7aaea;
  constexpr auto kTypes = std::to_array<uint32_t>(
      {NFS_SUPER_MAGIC, SMB_SUPER_MAGIC, SMB2_SUPER_MAGIC, CIFS_SUPER_MAGIC, CEPH_SUPER_MAGIC,
       AFS_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC, kLustre, kGpfs, kBeegfs, kPanfs});
  struct statfs info {};
  return statfs(folder.c_str(), &info) == 0 &&
         std::find(kTypes.begin(), kTypes.end(), static_cast<uint32_t>(info.f_type)) != kTypes.end();
}

}  // namespace

std::optional<std::string> check_scratch_folder(const std::string& folder) {
  const std::string subject = "scratch folder " + folder;
  const std::string advice = "; pass -wd with a folder on a local disk";
  const sys::Fd file = sys::open_nameless(folder.c_str());
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw UsageError("cannot use " + subject + ": " + reason + advice);
  }
  if (const std::string lacks = lacks_for_paging(file.get()); !lacks.empty()) {
    throw UsageError("cannot use " + subject + ": its file system lacks " + lacks + ", which paging needs" +
                     advice + ", such as ext4, XFS or btrfs");
  }
  if (sys::is_in_ram(folder.c_str())) return subject + " is in RAM, so paging to it frees nothing" + advice;
  if (is_on_network(folder)) return subject + " is on the network, so paging will be slow" + advice;
  return {};
}

bool is_full(const std::string& folder) {
  std::error_code unknown;
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  return space.capacity != 0 && space.available < 4 * kMiB;
}

}  // namespace bdmpi
