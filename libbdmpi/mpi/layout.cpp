#include "libbdmpi/mpi/layout.hpp"

#include <algorithm>
#include <cstring>

namespace bdmpi::mpi {
namespace {

using Node = Layout::Node;

// A visitor has run(offset, bytes) and runs(offset, stride, bytes, count).
template <class Visitor>
void walk(const Node& node, int64_t at, uint64_t skip, uint64_t bytes, Visitor& visitor);

template <class Visitor>
[[gnu::always_inline]] inline void enter(const Node* node, int64_t at, uint64_t skip, uint64_t bytes,
                                         Visitor& visitor) {
  if (node == nullptr) return visitor.run(at + static_cast<int64_t>(skip), bytes);
  walk(*node, at, skip, bytes, visitor);
}

template <class Visitor>
void repeat(const Node* inner, uint64_t unit, int64_t stride, int64_t at, uint64_t skip, uint64_t bytes,
            Visitor& visitor) {
  if (skip != 0) {
    at += static_cast<int64_t>(skip / unit) * stride;
    if (const uint64_t within = skip % unit; within != 0) {
      const uint64_t piece = std::min(bytes, unit - within);
      enter(inner, at, within, piece, visitor);
      bytes -= piece;
      at += stride;
    }
  }
  if (inner == nullptr) {
    const uint64_t whole = bytes / unit;
    visitor.runs(at, stride, unit, whole);
    at += static_cast<int64_t>(whole) * stride;
    bytes -= whole * unit;
  } else {
    for (; bytes >= unit; bytes -= unit, at += stride) walk(*inner, at, 0, unit, visitor);
  }
  if (bytes != 0) enter(inner, at, 0, bytes, visitor);
}

template <class Visitor>
void walk(const Node& node, int64_t at, uint64_t skip, uint64_t bytes, Visitor& visitor) {
  if (node.entries.empty()) return repeat(node.inner.get(), node.unit, node.stride, at, skip, bytes, visitor);
  const Node::Entry* entry = node.entries.data();
  uint64_t within = skip;
  if (skip >= entry->end) {
    entry = std::partition_point(entry, entry + node.entries.size(),
                                 [&](const Node::Entry& each) { return each.end <= skip; });
    within -= entry[-1].end;
  }
  for (const uint64_t end = skip + bytes; skip < end; skip = entry++->end, within = 0) {
    enter(entry->node, at + entry->offset, within, std::min(end, entry->end) - skip, visitor);
  }
}

// Addresses are integers here because the base may be MPI_BOTTOM.
template <bool kPacks>
struct Copier {
  void run(int64_t offset, uint64_t bytes) {
    if (bytes == 8) return copy(offset, 8);
    if (bytes == 4) return copy(offset, 4);
    copy(offset, bytes);
  }

  void runs(int64_t offset, int64_t stride, uint64_t bytes, uint64_t count) {
    switch (bytes) {
      case 1:
        return strided(offset, stride, 1, count);
      case 2:
        return strided(offset, stride, 2, count);
      case 4:
        return strided(offset, stride, 4, count);
      case 8:
        return strided(offset, stride, 8, count);
      case 12:
        return strided(offset, stride, 12, count);
      case 16:
        return strided(offset, stride, 16, count);
      default:
        return strided(offset, stride, bytes, count);
    }
  }

  // A local copy stays in registers, which the members cannot while bytes are stored.
  [[gnu::always_inline]] void strided(int64_t offset, int64_t stride, uint64_t bytes, uint64_t count) {
    Copier local = *this;
    for (; count != 0; --count, offset += stride) local.copy(offset, bytes);
    packed = local.packed;
  }

  [[gnu::always_inline]] void copy(int64_t offset, uint64_t bytes) {
    auto* place = reinterpret_cast<std::byte*>(base + static_cast<uintptr_t>(offset));
    std::byte* at = packed;
    packed += bytes;
    std::memcpy(kPacks ? at : place, kPacks ? place : at, bytes);
  }

  uintptr_t base;
  std::byte* packed;
};

// Joins runs that touch.
struct Joiner {
  void run(int64_t offset, uint64_t bytes) {
    if (offset != first + static_cast<int64_t>(length)) {
      if (length != 0) use(first, length);
      first = offset;
      length = 0;
    }
    length += bytes;
  }

  void runs(int64_t offset, int64_t stride, uint64_t bytes, uint64_t count) {
    if (count != 0 && stride == static_cast<int64_t>(bytes)) return run(offset, bytes * count);
    for (; count != 0; --count, offset += stride) run(offset, bytes);
  }

  FunctionRef<void(int64_t, uint64_t)> use;
  int64_t first = 0;
  uint64_t length = 0;
};

}  // namespace

Layout Layout::shifted(int64_t by) const {
  Layout result = *this;
  result.offset_ += by;
  return result;
}

Layout Layout::repeated(uint64_t count, int64_t stride) const {
  if (count == 0 || bytes_ == 0) return {};
  if (count == 1) return *this;
  Layout result(offset_, bytes_ * count);
  if (is_run() && stride == static_cast<int64_t>(bytes_)) return result;
  const bool continues =
      !is_run() && node_->entries.empty() && stride == node_->stride * static_cast<int64_t>(node_->count);
  auto node = continues ? std::make_shared<Node>(*node_)
                        : std::make_shared<Node>(Node{runs(), 1, bytes_, stride, node_, {}, {}});
  node->runs *= count;
  node->count *= count;
  result.node_ = std::move(node);
  return result;
}

uint64_t Layout::runs() const { return is_run() ? 1 : node_->runs; }

void Layout::pack(const std::byte* base, int64_t stride, uint64_t skip, std::byte* packed,
                  uint64_t bytes) const {
  Copier<true> copier{reinterpret_cast<uintptr_t>(base), packed};
  if (bytes != 0) repeat(node_.get(), bytes_, stride, offset_, skip, bytes, copier);
}

void Layout::unpack(std::byte* base, int64_t stride, uint64_t skip, const std::byte* packed,
                    uint64_t bytes) const {
  Copier<false> copier{reinterpret_cast<uintptr_t>(base), const_cast<std::byte*>(packed)};
  if (bytes != 0) repeat(node_.get(), bytes_, stride, offset_, skip, bytes, copier);
}

void Layout::for_each_run(int64_t stride, uint64_t skip, uint64_t bytes,
                          FunctionRef<void(int64_t, uint64_t)> use) const {
  if (bytes == 0) return;
  Joiner joiner{use};
  repeat(node_.get(), bytes_, stride, offset_, skip, bytes, joiner);
  use(joiner.first, joiner.length);
}

void Layout::List::add(const Layout& part) {
  if (part.bytes_ == 0) return;
  std::vector<Node::Entry>& entries = list_.entries;
  if (!entries.empty() && part.is_run() && entries.back().node == nullptr &&
      part.offset_ == entries.back().offset + static_cast<int64_t>(last_bytes_)) {
    entries.back().end += part.bytes_;
    last_bytes_ += part.bytes_;
    return;
  }
  entries.push_back(
      {part.offset_, (entries.empty() ? 0 : entries.back().end) + part.bytes_, part.node_.get()});
  last_bytes_ = part.bytes_;
  list_.runs += part.runs();
  if (!part.is_run() && (list_.owned.empty() || list_.owned.back() != part.node_)) {
    list_.owned.push_back(part.node_);
  }
}

// Whether the entries are alike and evenly spaced.
bool Layout::List::is_regular() const {
  const std::vector<Node::Entry>& entries = list_.entries;
  for (size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].node != entries[0].node || entries[i].end - entries[i - 1].end != entries[0].end ||
        entries[i].offset - entries[i - 1].offset != entries[1].offset - entries[0].offset) {
      return false;
    }
  }
  return true;
}

Layout Layout::List::finish() && {
  std::vector<Node::Entry>& entries = list_.entries;
  if (entries.empty()) return {};
  if (is_regular()) {
    Layout first(entries[0].offset, entries[0].end);
    if (!list_.owned.empty()) first.node_ = list_.owned[0];
    return entries.size() == 1 ? first : first.repeated(entries.size(), entries[1].offset - first.offset_);
  }
  Layout result(0, entries.back().end);
  entries.shrink_to_fit();
  result.node_ = std::make_shared<Node>(std::move(list_));
  return result;
}

}  // namespace bdmpi::mpi
