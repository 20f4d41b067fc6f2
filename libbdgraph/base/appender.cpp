#include "libbdgraph/base/appender.hpp"

#include <algorithm>

namespace bdgraph {

Appender::Appender(const File& file, size_t buffer_bytes)
    : file_(file), filling_(page_ceiling(buffer_bytes)), writing_(filling_.size()) {}

uint64_t Appender::append(Bytes bytes) {
  const uint64_t offset = size_;
  while (!bytes.empty()) {
    const size_t used = size_ % filling_.size();
    const size_t taken = std::min(bytes.size(), filling_.size() - used);
    std::memcpy(filling_.data() + used, bytes.data(), taken);
    bytes = bytes.subspan(taken);
    size_ += taken;
    if (used + taken < filling_.size()) break;

    // On a pipe, O_DIRECT would mean packets.
    if (size_ == filling_.size() && file_.is_regular()) file_.set_direct(true);
    if (write_.valid()) write_.get();
    std::swap(filling_, writing_);
    write_ = std::async(std::launch::async, [this] { file_.write({writing_.data(), writing_.size()}); });
  }
  return offset;
}

void Appender::finish() {
  if (write_.valid()) write_.get();
  file_.set_direct(false);
  file_.write({filling_.data(), size_ % filling_.size()});
  filling_ = {};
  writing_ = {};
}

}  // namespace bdgraph
