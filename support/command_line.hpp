// A table of options, which both reads a command line and explains it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/namespace.hpp"

namespace support {

// What follows an option. Each reading of it throws a UsageError that names the option.
struct Argument {
  std::string option;
  std::string text;

  uint64_t whole(uint64_t least, uint64_t most) const;
  double real(double least, double most) const;
  // One of the blank-separated words.
  const std::string& choice(const std::string& words) const;
  [[noreturn]] void reject(const std::string& wanted) const;
};

class CommandLine {
 public:
  // `form` is "--name" or "--name VALUE". The option "--output" is also "-o".
  void add(const std::string& form, std::string help, std::function<void(const Argument&)> apply);
  void add(const std::string& form, std::string help, bool& flag);
  void add(const std::string& form, std::string help, std::string& text);

  // Applies the options after argv[0], and returns the other words. At -h or --help it stops.
  std::vector<std::string> parse(int argc, char** argv);
  bool wants_help() const { return wants_help_; }
  std::string help() const;

 private:
  struct Option {
    std::string name;
    std::string value;
    std::string help;
    std::function<void(const Argument&)> apply;
  };

  std::vector<Option> options_;
  bool wants_help_ = false;
};

}  // namespace support
