#include "common/store/layout.hpp"

#include <algorithm>

#include "common/segment.hpp"

namespace bdmpi {
namespace {

// The master receives for the whole node, so its arena grows with the slaves, up to this.
constexpr uint64_t kMasterArenaBytes = 16 * kMiB;

constexpr uint64_t blocks_for(uint64_t pages) { return round_up(pages, kBlockPages) / kBlockPages; }

}  // namespace

StoreLayout::StoreLayout(const NodeConfig& config) {
  const auto slaves = static_cast<uint64_t>(config.slaves());
  slave_pages = std::max<uint64_t>(1, round_up(config.message_memory, kPageBytes) / kPageBytes);
  slave_blocks = blocks_for(slave_pages);
  master_pages = std::max(slave_pages, std::min(slave_pages * (slaves + 1), kMasterArenaBytes / kPageBytes));
  const uint64_t blocks = slaves * slave_blocks + blocks_for(master_pages);

  end = 0;
  const auto place = [this](uint64_t bytes) { return std::exchange(end, round_up(end + bytes, kPageBytes)); };
  blocks_at = place(blocks * sizeof(BlockState));
  pages_at = place(blocks * kBlockPages * sizeof(PageState));
  extents_at = place(kMaxSpillBytes / kSpillExtentBytes * sizeof(uint32_t));
  cached_at = place(kMaxSpillBytes / kPageBytes / CHAR_BIT);
  data_at = place(blocks * kBlockPages * kPageBytes);
  transit_units = std::min(config.transit_memory, kMaxTransitBytes) / kTransitUnitBytes;
  transit_at = place(transit_units * kTransitUnitBytes);
}

}  // namespace bdmpi
