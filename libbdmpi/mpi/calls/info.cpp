#include "libbdmpi/mpi/calls/info.hpp"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <bit>
#include <climits>
#include <cstdlib>

#include "libbdmpi/mpi/calls/environment.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;

struct Infos {
  std::mutex mutex;
  mpi::HandleTable<std::unique_ptr<Info>, MPI_INFO_NULL> table;
  Info environment;
  bool environment_is_final = false;
};

// Never destroyed: a program may call MPI from its own exit handlers.
Infos& infos() {
  static auto* const all = new Infos;
  return *all;
}

// As much of the command line as two values can hold, with a NUL after each word.
std::string command_line() {
  std::string words(2 * MPI_MAX_INFO_VAL, '\0');
  const sys::Fd file(open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
  words.resize(std::max<ssize_t>(read(file.get(), words.data(), words.size()), 0));
  return words;
}

Info environment(std::string words) {
  Info info;
  const auto set = [&](const char* key, std::string_view value) {
    if (!value.empty()) info.set(key, value.substr(0, MPI_MAX_INFO_VAL));
  };
  if (words.ends_with('\0')) words.pop_back();
  const size_t command = std::min(words.find('\0'), words.size());
  std::replace(words.begin(), words.end(), '\0', ' ');
  set("command", words.substr(0, command));
  set("argv", words.substr(std::min(command + 1, words.size())));
  if (utsname host{}; uname(&host) == 0) {
    set("host", host.nodename);
    set("arch", host.machine);
  }
  if (std::array<char, PATH_MAX> folder; getcwd(folder.data(), folder.size()) != nullptr)
    set("wdir", folder.data());
  return info;
}

void add_job(Call& call, const mpi::Runtime& runtime, Info& info) {
  static constexpr std::array kLevels{"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED", "MPI_THREAD_SERIALIZED",
                                      "MPI_THREAD_MULTIPLE"};
  int level = 0;
  core::query_thread(call, &level);
  info.set("maxprocs", std::to_string(runtime.client.config().shape.ranks));
  info.set("thread_level", kLevels.at(level));
}

void copy_string(const std::string& from, char* to, size_t most) { to[from.copy(to, most)] = '\0'; }

}  // namespace

MPI_Info hand_out(Info info) {
  const std::lock_guard lock(infos().mutex);
  return infos().table.add(std::make_unique<Info>(std::move(info)));
}

HeldInfo check::info(Call& call, Handle handle) {
  Infos& all = infos();
  HeldInfo held{std::unique_lock(all.mutex), all.table.find(handle.value)};
  if (handle.value == MPI_INFO_ENV) {
    if (!all.environment_is_final) {
      const mpi::Runtime* runtime = the_runtime.load();
      all.environment = environment(command_line());
      if (runtime != nullptr) add_job(call, *runtime, all.environment);
      all.environment_is_final = runtime != nullptr;
    }
    held.info = &all.environment;
  }
  if (held.info == nullptr)
    fail_handle(MPI_ERR_INFO, handle, MPI_INFO_NULL, "MPI_INFO_NULL", "an info object");
  return held;
}

Info check::hints(Call& call, Handle handle) {
  return handle.value == MPI_INFO_NULL ? Info{} : *info(call, handle).info;
}

std::string_view check::info_key(Call& /*call*/, Arg<const char*> key) {
  if (key.value == nullptr) fail(MPI_ERR_INFO_KEY, key.name, " is NULL");
  const size_t length = strnlen(key.value, MPI_MAX_INFO_KEY + 1);
  if (length == 0) fail(MPI_ERR_INFO_KEY, key.name, " is empty");
  if (length > MPI_MAX_INFO_KEY) fail(MPI_ERR_INFO_KEY, key.name, " is longer than MPI_MAX_INFO_KEY");
  return {key.value, length};
}

namespace core {

void info_create(Call& /*call*/, MPI_Info* made) { *made = hand_out(Info{}); }

void info_create_env(Call& /*call*/, int count, char** arguments, MPI_Info* made) {
  std::string words;
  for (int i = 0; i < count && arguments != nullptr; ++i) words.append(arguments[i]).push_back('\0');
  *made = hand_out(environment(words.empty() ? command_line() : words));
}

void info_dup(Call& /*call*/, HeldInfo& info, MPI_Info* made) {
  *made = infos().table.add(std::make_unique<Info>(*info.info));
}

void info_free(Call& call, MPI_Info* handle) {
  if (*handle == MPI_INFO_ENV) fail(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
  const HeldInfo held = check::info(call, {*handle, "info"});
  infos().table.remove(std::exchange(*handle, MPI_INFO_NULL));
}

void info_set(Call& /*call*/, const HeldInfo& info, std::string_view key, const char* value) {
  if (value == nullptr) fail(MPI_ERR_INFO_VALUE, "value is NULL");
  if (strnlen(value, MPI_MAX_INFO_VAL + 1) > MPI_MAX_INFO_VAL) {
    fail(MPI_ERR_INFO_VALUE, "value is longer than MPI_MAX_INFO_VAL");
  }
  info->set(key, value);
}

void info_delete(Call& /*call*/, const HeldInfo& info, std::string_view key) {
  if (std::erase_if(info->entries, [&](const auto& entry) { return entry.first == key; }) == 0) {
    fail(MPI_ERR_INFO_NOKEY, "key is \"", key, "\", which is not set");
  }
}

void info_get(Call& /*call*/, const HeldInfo& info, std::string_view key, int64_t length, char* value,
              int* flag) {
  const std::string* found = info->find(key);
  *flag = found != nullptr ? 1 : 0;
  if (found != nullptr) copy_string(*found, value, length);
}

void info_get_string(Call& call, const HeldInfo& info, std::string_view key, int* capacity, char* value,
                     int* flag) {
  if (check::size(call, {*capacity, "buflen"}) != 0 && value == nullptr) check::fail_null("value");
  const std::string* found = info->find(key);
  *flag = found != nullptr ? 1 : 0;
  if (found == nullptr) return;
  if (*capacity != 0) copy_string(*found, value, *capacity - 1);
  *capacity = static_cast<int>(found->size()) + 1;
}

void info_get_valuelen(Call& /*call*/, const HeldInfo& info, std::string_view key, int* length, int* flag) {
  const std::string* found = info->find(key);
  *flag = found != nullptr ? 1 : 0;
  if (found != nullptr) *length = static_cast<int>(found->size());
}

void info_get_nkeys(Call& /*call*/, const HeldInfo& info, int* count) {
  *count = static_cast<int>(info->entries.size());
}

void info_get_nthkey(Call& /*call*/, const HeldInfo& info, int index, char* key) {
  if (index < 0 || index >= std::ssize(info->entries)) {
    fail(MPI_ERR_ARG, "n is ", index, ", but info has ", info->entries.size(), " keys");
  }
  copy_string(info->entries[index].first, key, MPI_MAX_INFO_KEY);
}

void alloc_mem(Call& /*call*/, int64_t bytes, const Info& hints, void* address) {
  size_t alignment = alignof(std::max_align_t);
  if (const std::string* hint = hints.find("mpi_minimum_memory_alignment")) {
    const size_t asked = std::strtoull(hint->c_str(), nullptr, 10);
    if (!std::has_single_bit(asked)) {
      fail(MPI_ERR_INFO_VALUE, "mpi_minimum_memory_alignment is \"", *hint, "\", not a power of two");
    }
    alignment = std::max(alignment, asked);
  }
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) {
    fail(MPI_ERR_NO_MEM, "size is ", bytes, ", which is more than can be allocated");
  }
  std::memcpy(address, &memory, sizeof memory);
}

void free_mem(Call& /*call*/, void* address) { std::free(address); }

}  // namespace core
}  // namespace bdmpi::calls
