// Records as bytes. A number is an unsigned LEB128; a string or a list is its length and then its items.
#pragma once

#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace bdmpi::trace {

template <class T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

// An enumeration has four values, unless it has an overload of this.
constexpr uint64_t highest(auto /*unused*/) { return 3; }

class Encoder {
 public:
  explicit Encoder(std::string& out) : out_(out) {}

  void operator()(const auto&... values) { (put(values), ...); }
  void since_version_2(const auto&... values) { (put(values), ...); }

  // Its type, the length of its fields, and the fields.
  template <class Record>
  void record(const Record& record) {
    put(Record::kType);
    const size_t start = out_.size();
    put(record);
    std::string length;
    Encoder(length).put(out_.size() - start);
    out_.insert(start, length);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Number<T>) {
      auto rest = static_cast<uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7U) out_ += static_cast<char>(rest | 0x80U);
      out_ += static_cast<char>(rest);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      put(value.size());
      out_ += value;
    } else if constexpr (requires { value.begin(); }) {
      put(value.size());
      for (const auto& item : value) put(item);
    } else {
      const_cast<T&>(value).fields(*this);
    }
  }

  std::string& out_;
};

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws Malformed.
class Decoder {
 public:
  explicit Decoder(std::string_view in) : in_(in) {}

  void operator()(auto&... values) { (get(values), ...); }
  // For the last fields of a record, which stay as they are if it ends before them.
  void since_version_2(auto&... values) {
    if (!in_.empty()) (get(values), ...);
  }
  std::string_view rest() const { return in_; }

  // These two take nothing and return false if the bytes end too soon.
  bool try_number(uint64_t& value) {
    value = 0;
    for (size_t at = 0; at < in_.size(); ++at) {
      const auto byte = static_cast<uint8_t>(in_[at]);
      if (at == 9 && byte > 1) throw Malformed("a number has more than 64 bits");
      value |= uint64_t{byte & 0x7fU} << (7 * at);
      if (byte >= 0x80) continue;
      in_.remove_prefix(at + 1);
      return true;
    }
    return false;
  }
  bool try_tagged(uint64_t& tag, std::string_view& body) {
    Decoder ahead = *this;
    uint64_t length = 0;
    if (!ahead.try_number(tag) || !ahead.try_number(length) || length > ahead.in_.size()) return false;
    body = ahead.in_.substr(0, length);
    in_ = ahead.in_.substr(length);
    return true;
  }

 private:
  uint64_t number(uint64_t most) {
    uint64_t value = 0;
    if (!try_number(value)) throw Malformed("a record is too short");
    if (value > most) throw Malformed("a field is out of range");
    return value;
  }
  uint64_t length() { return number(in_.empty() ? 0 : in_.size() - 1); }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number(highest(T{})));
    } else if constexpr (Number<T>) {
      value = static_cast<T>(number(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_same_v<T, std::string>) {
      const uint64_t bytes = length();
      value = in_.substr(0, bytes);
      in_.remove_prefix(value.size());
    } else if constexpr (requires { value.clear(); }) {
      value.clear();
      for (uint64_t left = length(); left > 0; --left) get(value.emplace_back());
    } else {
      value.fields(*this);
    }
  }

  std::string_view in_;
};

}  // namespace bdmpi::trace
