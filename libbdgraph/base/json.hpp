// A JSON document whose values are named by pointers, such as "/links/0/ts".
#pragma once

#include <memory>
#include <string>

namespace bdgraph {

class Json {
 public:
  // An empty document of one of bdgraph's formats.
  Json(const std::string& format, int version);
  // These throw an Error that begins with the name, unless it is of that format and version.
  static Json parse(const std::string& text, const std::string& name, const std::string& format, int version);
  static Json read(const std::string& path, const std::string& format, int version);
  Json(Json&& other) noexcept;
  ~Json();

  bool has(const std::string& pointer) const;
  // These throw an Error that names the pointer.
  double number(const std::string& pointer, double least, double most) const;
  std::string text(const std::string& pointer) const;
  size_t length(const std::string& pointer) const;
  [[noreturn]] void reject(const std::string& pointer, const std::string& wanted) const;

  // A whole number is written with no fraction.
  void set(const std::string& pointer, double number);
  void set(const std::string& pointer, const std::string& text);
  void set_flag(const std::string& pointer, bool flag);
  // Ends with a newline.
  std::string dump(bool on_one_line = false) const;

 private:
  struct Content;
  std::unique_ptr<Content> content_;
};

}  // namespace bdgraph
