#include "tools/bdprof/output.hpp"

#include <cstdlib>
#include <memory>

#include "support/error.hpp"

namespace bdprof {

namespace fs = std::filesystem;

Output& Output::operator<<(std::string_view text) {
  constexpr size_t kBufferBytes = 1U << 16U;
  if (buffer_.append(text).size() >= kBufferBytes) flush();
  return *this;
}

void Output::flush() {
  file_.file().write(std::as_bytes(std::span(buffer_)));
  buffer_.clear();
}

void Output::commit() {
  flush();
  file_.commit();
}

void make_by_name(const std::string& path, const std::function<void(const std::string&)>& make) {
  fs::path target = fs::weakly_canonical(fs::absolute(path));
  if (!target.has_filename()) target = target.parent_path();
  if (path == "-" || fs::is_other(target)) throw UsageError("this format cannot be written to a stream");
  if (fs::is_directory(target) && !fs::is_empty(target))
    throw Error(path + " is a folder with files in it; remove it, or choose another name");

  std::string folder = target.parent_path() / ".bdprof.XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail_with_errno("cannot write " + path);
  const std::unique_ptr<std::string, void (*)(std::string*)> remover(&folder, [](std::string* name) {
    std::error_code ignored;
    fs::remove_all(*name, ignored);
  });
  const std::string made = folder + "/new";
  make(made);
  for (const auto& entry : fs::recursive_directory_iterator(folder)) sync_by_name(entry.path());
  if (std::rename(made.c_str(), target.c_str()) != 0) fail_with_errno("cannot write " + path);
  sync_by_name(target.parent_path());
}

}  // namespace bdprof
