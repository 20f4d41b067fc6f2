// The nodes that make one store together. The first of them writes it.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "libbdgraph/base/bytes.hpp"
#include "support/file.hpp"

namespace bdgraph {

// Only the thread that made it may call. All members must make the same calls, but for the sends and
// receives.
class Team {
 public:
  using Message = std::vector<std::byte>;

  Team(int own_number, int members) : member(own_number), size(members) {}
  virtual ~Team() = default;

  // Messages between two members arrive in order.
  virtual void send(Bytes bytes, int to) const = 0;
  virtual Message receive(int from) const = 0;
  // Sends to the member that is `step` places on, and returns what the one as many places back has sent.
  virtual Message shift(Bytes bytes, int step) const = 0;

  // What each member has passed, by member.
  std::vector<Message> share(Bytes bytes) const;
  template <class T>
  std::vector<T> share_value(const T& value) const {
    std::vector<T> values;
    for (const Message& message : share(bytes_of(value))) values.push_back(load<T>(message.data()));
    return values;
  }

  // `work` may call share(), and nothing else here. If it throws an Error on any member, the first member
  // throws it and the others never return, so that it is reported once.
  void together(const std::function<void()>& work) const;

  template <class T>
  std::vector<T> receive_values(int from) const {
    const Message message = receive(from);
    std::vector<T> values(message.size() / sizeof(T));
    std::ranges::copy(message, std::as_writable_bytes(std::span(values)).begin());
    return values;
  }
  template <class T>
  void copy_from_first(std::vector<T>& values) const {
    if (member != 0) values = receive_values<T>(0);
    for (int to = 1; member == 0 && to < size; ++to) send(contents_of(values), to);
  }

  // A stream is any number of messages that are not empty, and then one that is.
  void send_file(const File& file, uint64_t from_offset, int to) const;
  void receive_stream(int from, const std::function<void(Bytes)>& take) const;

  const int member;
  const int size;

 private:
  enum class Outcome : uint8_t { kDone, kError, kUsageError };
  struct Failure;

  std::vector<Message> share(Bytes bytes, Outcome outcome) const;
};

}  // namespace bdgraph
