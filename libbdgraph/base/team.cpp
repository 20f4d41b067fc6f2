#include "libbdgraph/base/team.hpp"

#include "support/error.hpp"

namespace bdgraph {

// One that all members know of. It is no Error, so nothing on the way to together() takes it for its own.
struct Team::Failure : std::runtime_error {
  Failure(const Message& text, Outcome how)
      : std::runtime_error({reinterpret_cast<const char*>(text.data()), text.size()}), outcome(how) {}

  Outcome outcome;
};

std::vector<Team::Message> Team::share(Bytes bytes) const { return share(bytes, Outcome::kDone); }

std::vector<Team::Message> Team::share(Bytes bytes, Outcome outcome) const {
  std::vector<Message> all(size);
  all[member].assign(bytes.begin(), bytes.end());
  all[member].push_back(static_cast<std::byte>(outcome));
  for (int step = 1; step < size; ++step) all[(member + size - step) % size] = shift(all[member], step);
  for (Message& message : all) {
    const auto theirs = static_cast<Outcome>(message.back());
    message.pop_back();
    if (theirs != Outcome::kDone) throw Failure(message, theirs);
  }
  return all;
}

// A member that fails joins the others at their next share(), wherever that is.
void Team::together(const std::function<void()>& work) const {
  try {
    std::string text;
    Outcome outcome = Outcome::kDone;
    try {
      work();
    } catch (const Error& error) {
      text = error.what();
      outcome = exit_status(error) == 2 ? Outcome::kUsageError : Outcome::kError;
    }
    share(contents_of(text), outcome);
  } catch (const Failure& failure) {
    if (member != 0) receive(0);
    if (failure.outcome == Outcome::kUsageError) throw UsageError(failure.what());
    throw Error(failure.what());
  }
}

void Team::send_file(const File& file, uint64_t from_offset, int to) const {
  Message piece(kMiB);
  for (size_t bytes = 1; bytes != 0; from_offset += bytes)
    send(Bytes(piece).first(bytes = file.read_at(from_offset, piece)), to);
}

void Team::receive_stream(int from, const std::function<void(Bytes)>& take) const {
  for (Message message; !(message = receive(from)).empty();) take(message);
}

}  // namespace bdgraph
