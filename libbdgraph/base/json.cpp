#include "libbdgraph/base/json.hpp"

#include <fcntl.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/file.hpp"
#include "libbdgraph/base/text.hpp"

namespace bdgraph {

using Value = nlohmann::ordered_json;

struct Json::Content {
  // Null if there is none.
  const Value& at(const std::string& pointer) const {
    static const Value absent;
    const Value::json_pointer path(pointer);
    return root.contains(path) ? root[path] : absent;
  }
  Value& place(const std::string& pointer) { return root[Value::json_pointer(pointer)]; }

  Value root;
  std::string name;
};

Json::Json(const std::string& format, int version) : content_(std::make_unique<Content>()) {
  set("/format", format);
  set("/version", version);
}

Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::parse(const std::string& text, const std::string& name, const std::string& format, int version) {
  Json json(format, version);
  json.content_->name = name;
  try {
    json.content_->root = Value::parse(text, nullptr, true, true);
  } catch (const Value::exception& error) {
    const std::string what = error.what();
    throw Error(name + " is not JSON in UTF-8: " + what.substr(what.find(']') + 2, 200));
  }
  if (!json.content_->at("/format").is_string() || json.text("/format") != format)
    throw Error(name + " is not a file of the format \"" + format + "\"");
  if (const double theirs = json.number("/version", 0, 1e9); theirs != version) {
    throw Error(name + " has format version " + rounded(theirs) + ", and this bdgraph reads version " +
                std::to_string(version));
  }
  return json;
}

Json Json::read(const std::string& path, const std::string& format, int version) {
  const Buffer text(16 * kMiB);
  const File file = File::open(path, O_RDONLY | O_NONBLOCK);
  // The launching command reads it, and then a rank.
  if (!file.is_regular()) throw Error(path + " is not a plain file");
  const size_t size = file.read({text.data(), text.size()});
  return parse({reinterpret_cast<const char*>(text.data()), size}, path, format, version);
}

bool Json::has(const std::string& pointer) const { return !content_->at(pointer).is_null(); }

double Json::number(const std::string& pointer, double least, double most) const {
  const Value& value = content_->at(pointer);
  if (!value.is_number() || value.get<double>() < least || value.get<double>() > most)
    reject(pointer, "a number from " + rounded(least) + " to " + rounded(most));
  return value.get<double>();
}

std::string Json::text(const std::string& pointer) const {
  if (!content_->at(pointer).is_string()) reject(pointer, "text");
  return content_->at(pointer).get<std::string>();
}

size_t Json::length(const std::string& pointer) const {
  const Value& value = content_->at(pointer);
  if (!value.is_array() || value.empty()) reject(pointer, "a list that is not empty");
  return value.size();
}

void Json::reject(const std::string& pointer, const std::string& wanted) const {
  const Value& value = content_->at(pointer);
  const std::string found = value.is_null()         ? "missing"
                            : value.is_structured() ? std::string("an ") + value.type_name()
                                                    : in_quotes(value.dump());
  throw Error(content_->name + ": " + pointer + " must be " + wanted + ", but is " + found);
}

void Json::set(const std::string& pointer, double number) {
  const bool is_whole = std::abs(number) < 0x1p53 && number == std::floor(number);
  content_->place(pointer) = is_whole ? Value(static_cast<int64_t>(number)) : Value(number);
}

void Json::set(const std::string& pointer, const std::string& text) { content_->place(pointer) = text; }
void Json::set_flag(const std::string& pointer, bool flag) { content_->place(pointer) = flag; }

std::string Json::dump(bool on_one_line) const {
  return content_->root.dump(on_one_line ? -1 : 2, ' ', false, Value::error_handler_t::replace) + "\n";
}

}  // namespace bdgraph
