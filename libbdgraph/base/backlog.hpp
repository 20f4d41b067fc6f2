// Items that wait, on disk if they are many, and are then taken all at once in any order.
#pragma once

#include <memory>

#include "libbdgraph/base/spool.hpp"

namespace bdgraph {

template <class T>
class Backlog {
 public:
  Backlog(const Workspace& workspace, size_t most_bytes)
      : workspace_(&workspace), most_(most_bytes / sizeof(T) + 1) {}

  bool empty() const { return items_.empty(); }
  void add(T item) {
    if (items_.size() == most_) {
      if (!scratch_) scratch_ = std::make_unique<Scratch>(*workspace_);
      chunks_.push_back(scratch_->append(contents_of(items_)));
      items_.clear();
    }
    items_.push_back(item);
  }

  template <class Function>
  void drain(Function visit) {
    for (const T& item : std::exchange(items_, {})) visit(item);
    if (!scratch_) return;
    scratch_->seal();
    Buffer buffer;
    for (const Scratch::Chunk& chunk : std::exchange(chunks_, {})) {
      const Bytes bytes = scratch_->read(chunk, buffer);
      for (size_t at = 0; at < bytes.size(); at += sizeof(T)) visit(load<T>(&bytes[at]));
    }
    scratch_.reset();
  }

 private:
  const Workspace* workspace_;
  size_t most_;
  std::vector<T> items_;
  std::unique_ptr<Scratch> scratch_;
  std::vector<Scratch::Chunk> chunks_;
};

}  // namespace bdgraph
