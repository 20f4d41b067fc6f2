#include "libbdmpi/mpi/runtime.hpp"

#include <exception>

#include "common/store/envelope.hpp"
#include "libbdmpi/abi/python.hpp"

namespace bdmpi::mpi {
namespace {

Inquiry& inquiry_of(Client& client) {
  return client.segment().rank(client.rank() - client.config().first_rank()).inquiry;
}

}  // namespace

Runtime::Runtime() : matcher({&client.store()}), mailroom(client.store()), communicators(client) {}

void Runtime::post(MessageHeader header, const Buffer& data, std::span<const std::byte> trailer) {
  header.bytes = data.bytes() + trailer.size();
  if (header.bytes > store().inline_limit() && !client.is_local(header.destination)) client.pace();
  const Ref message = make_message(store(), header);
  data.pack([&](uint64_t offset, const std::byte* from, uint64_t bytes) {
    write_message(store(), message, offset, from, bytes);
  });
  if (!trailer.empty()) write_message(store(), message, data.bytes(), trailer.data(), trailer.size());
  client.post(message);
}

void Runtime::deliver(Ref message, const Buffer& into) {
  const MessageHeader header = store().at<Envelope>(message).header;
  if (header.stamped) {
    trace::Stamp stamp;
    read_message(store(), message, data_bytes(header), &stamp, sizeof stamp);
    progress();
    client.recorder()->received(stamp, matcher.queued());
  }
  into.unpack(std::min(data_bytes(header), into.bytes()),
              [&](uint64_t offset, std::byte* to, uint64_t bytes) {
                read_message(store(), message, offset, to, bytes);
              });
  release_message(store(), message);
}

// A failure ends the job here, because an exception must not unwind a wait that holds no slot.
void Runtime::progress() {
  try {
    for (Ref message = client.take(); message != Ref{}; message = client.take()) {
      const uint8_t kind = store().at<Envelope>(message).header.kind;
      if (kind == kPointToPoint) {
        matcher.arrive(message);
      } else if (kind >= kSynchronous) {
        receipts.arrive(message);
      } else {
        mailroom.arrive(message);
      }
    }
  } catch (const std::exception& failure) {
    client.abort(1, text("failed while taking its messages: ", failure.what()));
  }
}

uint64_t Runtime::advance() {
  progress();
  return 1;
}

// Any other program has had its handlers run, and gains nothing by an error.
bool Runtime::must_give_up() { return abi::has_python() && inquiry_of(client).is_hopeless; }

// The error then unwinds the program, through its `finally` blocks.
void Runtime::give_up() {
  inquiry_of(client).gave_up = true;
  client.unlock();
  abi::run_python_handlers();
  client.lock();
  fail(MPI_ERR_OTHER, "the job was asked to end, and the ranks that this call waits for have stopped");
}

void Runtime::polled(Poll outcome, CallSite site, Describe describe) {
  send_withheld();
  Described duties(*this, describe);
  if (trace::Recorder* recorder = client.recorder()) recorder->calls().polled(outcome != Poll::kEmpty);
  if (outcome != Poll::kNothingNew) client.polled(outcome == Poll::kCompleted, duties, site);
  if (!orphans_.empty()) finish_orphans();
}

void Runtime::adopt(std::unique_ptr<Request> request) {
  if (!finish_if_ready(*request)) orphans_.push_back(std::move(request));
}

// The standard makes the error of a freed request fatal, since no call is left to return it.
bool Runtime::finish_if_ready(Request& request) {
  if (request.remaining() != 0) return false;
  try {
    request.conclude(nullptr);
  } catch (const Error& error) {
    client.abort(error.error_class(), text("failed in a request that it had freed: ", error.what()));
  }
  return true;
}

void Runtime::finish_orphans() {
  std::erase_if(orphans_, [&](const std::unique_ptr<Request>& request) { return finish_if_ready(*request); });
}

}  // namespace bdmpi::mpi
