#include "libbdmpi/mpi/collective/blob.hpp"

#include "common/store/envelope.hpp"

namespace bdmpi::mpi {

Blob::Blob(Store& store, const Buffer& data) : Blob(store, data.bytes()) { write(0, data); }

Blob Blob::from_message(Store& store, Ref message) {
  auto& envelope = store.at<Envelope>(message);
  Blob blob;
  if (envelope.payload != Payload{}) {
    store.retain(envelope.payload);
    blob = Blob(store, Raw{envelope.payload, envelope.header.bytes});
  } else if (envelope.header.bytes != 0) {
    blob = Blob(store, envelope.header.bytes);
    blob.write(0, envelope.inline_data(), blob.size());
  }
  release_message(store, message);
  return blob;
}

Blob Blob::share() const {
  if (raw_.payload == Payload{}) return {};
  store_->retain(raw_.payload);
  return {*store_, raw_};
}

void Blob::read(uint64_t offset, const Buffer& into) const {
  into.unpack(into.bytes(),
              [&](uint64_t at, std::byte* to, uint64_t bytes) { read(offset + at, to, bytes); });
}

void Blob::write(uint64_t offset, const Buffer& from) {
  from.pack([&](uint64_t at, const std::byte* data, uint64_t bytes) { write(offset + at, data, bytes); });
}

}  // namespace bdmpi::mpi
