// Walks a command line of words, some of which take a value.
#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>

inline void require(bool condition, const std::string& message) {
  if (!condition) throw std::invalid_argument(message);
}

// Every complaint is a std::invalid_argument.
class Arguments {
 public:
  Arguments(int argc, char** argv) : argc_(argc), argv_(argv) {}

  // Moves to the next word; false at the end.
  bool next() {
    if (++index_ < argc_) word_ = argv_[index_];
    return index_ < argc_;
  }
  const std::string& word() const { return word_; }
  [[noreturn]] void reject() const { throw std::invalid_argument("unknown option " + word_); }

  // These take the value that follows the word.
  std::string text() {
    require(++index_ < argc_ && argv_[index_][0] != '\0', word_ + " needs a value");
    return argv_[index_];
  }
  uint64_t number(uint64_t least, uint64_t most) {
    const std::string digits = text();
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    require(error == std::errc() && *end == '\0' && least <= value && value <= most,
            word_ + " takes a number from " + std::to_string(least) + " to " + std::to_string(most) +
                ", not '" + digits + "'");
    return value;
  }

  bool asks_for_help() const {
    for (int i = 1; i < argc_; ++i) {
      if (argv_[i] == std::string("-h") || argv_[i] == std::string("--help")) return true;
    }
    return false;
  }

 private:
  int argc_;
  char** argv_;
  int index_ = 0;
  std::string word_;
};
