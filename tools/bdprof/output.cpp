#include "tools/bdprof/output.hpp"

#include <cstdlib>
#include <memory>

#include "libbdgraph/base/error.hpp"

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
  if (path == "-" || fs::is_other(target))
    throw bdgraph::UsageError("this format cannot be written to a stream");
  if (fs::is_directory(target) && !fs::is_empty(target))
    throw bdgraph::Error(path + " is a folder with files in it; remove it, or choose another name");

  std::string folder = target.parent_path() / ".bdprof.XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) bdgraph::fail_with_errno("cannot write " + path);
  const std::unique_ptr<std::string, void (*)(std::string*)> remover(&folder, [](std::string* name) {
    std::error_code ignored;
    fs::remove_all(*name, ignored);
  });
  const std::string made = folder + "/new";
  make(made);
  for (const auto& entry : fs::recursive_directory_iterator(folder)) bdgraph::sync_by_name(entry.path());
  if (std::rename(made.c_str(), target.c_str()) != 0) bdgraph::fail_with_errno("cannot write " + path);
  bdgraph::sync_by_name(target.parent_path());
}

}  // namespace bdprof
