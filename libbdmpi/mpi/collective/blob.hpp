// Packed data in the store, with an owner.
#pragma once

#include <cstdint>
#include <utility>

#include "common/store/store.hpp"
#include "libbdmpi/mpi/buffer.hpp"

namespace bdmpi::mpi {

// One reference to a payload, of which the first `size` bytes count. An empty one needs no payload.
class Blob {
 public:
  // The reference without its owner, to be left in shared memory.
  struct Raw {
    Payload payload;
    uint64_t bytes;
  };

  Blob() = default;
  Blob(MessageStore& store, Raw raw) : store_(&store), raw_(raw) {}
  Blob(MessageStore& store, uint64_t bytes)
      : Blob(store, Raw{bytes == 0 ? Payload{} : store.create(bytes), bytes}) {}
  Blob(MessageStore& store, const Buffer& data);
  Blob(Blob&& other) noexcept : store_(other.store_), raw_(other.leak()) {}
  Blob& operator=(Blob&& other) noexcept {
    Blob old(std::move(other));
    std::swap(store_, old.store_);
    std::swap(raw_, old.raw_);
    return *this;
  }
  ~Blob() {
    if (store_ != nullptr && raw_.payload != Payload{}) store_->release(raw_.payload);
  }

  // Consumes the message.
  static Blob from_message(MessageStore& store, Ref message);

  Payload payload() const { return raw_.payload; }
  uint64_t size() const { return raw_.bytes; }
  void shrink(uint64_t bytes) { raw_.bytes = bytes; }
  Raw leak() { return std::exchange(raw_, {}); }
  Blob share() const;

  void read(uint64_t offset, void* data, uint64_t bytes) const {
    store_->read(raw_.payload, offset, data, bytes);
  }
  void write(uint64_t offset, const void* data, uint64_t bytes) {
    store_->write(raw_.payload, offset, data, bytes);
  }

  // These two need a slot, and move all of the buffer.
  void read(uint64_t offset, const Buffer& into) const;
  void write(uint64_t offset, const Buffer& from);

  // As `read`, for a result that nobody writes again. While the node pages, a large one is mapped, not
  // copied.
  void deliver(uint64_t offset, const Buffer& into) const;

 private:
  MessageStore* store_ = nullptr;
  Raw raw_{};
};

}  // namespace bdmpi::mpi
