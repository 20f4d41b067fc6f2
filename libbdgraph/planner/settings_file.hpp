// Reads the planner's JSON files. Values are named by pointers, such as "/links/0/ts", and an error says
// which is wrong.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace bdgraph {

class SettingsFile {
 public:
  // These throw an Error that begins with the name, unless it is of that format and version.
  SettingsFile(const std::string& text, std::string name, const std::string& format, int version);
  static SettingsFile read(const std::string& path, const std::string& format, int version);

  bool has(const std::string& pointer) const { return !at(pointer).is_null(); }
  double number(const std::string& pointer, double least, double most) const;
  std::string text(const std::string& pointer) const;
  size_t length(const std::string& pointer) const;
  [[noreturn]] void reject(const std::string& pointer, const std::string& wanted) const;

 private:
  // Null if there is none.
  const nlohmann::ordered_json& at(const std::string& pointer) const;

  std::string name_;
  nlohmann::ordered_json root_;
};

}  // namespace bdgraph
