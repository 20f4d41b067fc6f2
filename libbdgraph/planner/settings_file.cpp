#include "libbdgraph/planner/settings_file.hpp"

#include <fcntl.h>

#include "support/error.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace bdgraph {

using Value = nlohmann::ordered_json;

SettingsFile::SettingsFile(const std::string& text, std::string name, const std::string& format, int version)
    : name_(std::move(name)) {
  try {
    root_ = Value::parse(text, nullptr, true, true);
  } catch (const Value::exception& error) {
    const std::string what = error.what();
    throw Error(name_ + " is not JSON in UTF-8: " + what.substr(what.find(']') + 2, 200));
  }
  if (at("/format") != format) throw Error(name_ + " is not a file of the format \"" + format + "\"");
  if (const double theirs = number("/version", 0, 1e9); theirs != version) {
    throw Error(name_ + " has format version " + rounded(theirs) + ", and this bdgraph reads version " +
                std::to_string(version));
  }
}

const Value& SettingsFile::at(const std::string& pointer) const {
  static const Value absent;
  const Value::json_pointer path(pointer);
  return root_.contains(path) ? root_[path] : absent;
}

SettingsFile SettingsFile::read(const std::string& path, const std::string& format, int version) {
  const Buffer text(16 * kMiB);
  const File file = File::open(path, O_RDONLY | O_NONBLOCK);
  // The launching command reads it, and then a rank.
  if (!file.is_regular()) throw Error(path + " is not a plain file");
  const size_t size = file.read({text.data(), text.size()});
  return {std::string(reinterpret_cast<const char*>(text.data()), size), path, format, version};
}

double SettingsFile::number(const std::string& pointer, double least, double most) const {
  const Value& value = at(pointer);
  if (!value.is_number() || value.get<double>() < least || value.get<double>() > most)
    reject(pointer, "a number from " + rounded(least) + " to " + rounded(most));
  return value.get<double>();
}

std::string SettingsFile::text(const std::string& pointer) const {
  if (!at(pointer).is_string()) reject(pointer, "text");
  return at(pointer).get<std::string>();
}

size_t SettingsFile::length(const std::string& pointer) const {
  const Value& value = at(pointer);
  if (!value.is_array() || value.empty()) reject(pointer, "a list that is not empty");
  return value.size();
}

void SettingsFile::reject(const std::string& pointer, const std::string& wanted) const {
  const Value& value = at(pointer);
  const std::string found = value.is_null()         ? "missing"
                            : value.is_structured() ? std::string("an ") + value.type_name()
                                                    : in_quotes(value.dump());
  throw Error(name_ + ": " + pointer + " must be " + wanted + ", but is " + found);
}

}  // namespace bdgraph
