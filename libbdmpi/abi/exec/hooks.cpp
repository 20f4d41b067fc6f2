// A library that is preloaded into a slave's wrappers. Whatever they do to the environment, as `env -i` does,
// the commands that they run get the master's variables, and so still find their rank. It does nothing once
// its process has called MPI_Init. The hooks may run after vfork, so they allocate only on the stack.
#include <alloca.h>
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "common/preload.hpp"

extern "C" int MPII_Is_preloading();

#if !__GLIBC_PREREQ(2, 34)
extern "C" __attribute__((visibility("default"))) int execveat(int, const char*, char* const*, char* const*,
                                                               int) noexcept;
#endif

namespace {

using Words = char* const*;
using bdmpi::kSlaveVariables;

constexpr const char* kLoaderVariable = "LD_PRELOAD";

std::array<char*, kSlaveVariables.size()> saved;  // As "NAME=value", or null.
char* copies;                                     // What those point into.
const char* libraries;

// libc's own calls. They are looked up at load, since dlsym is not safe wherever exec is; but an earlier
// library's constructor may come first.
#define BDMPI_LOOK_UP(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))
#define BDMPI_NEXT(name) (next_##name != nullptr ? next_##name : BDMPI_LOOK_UP(name))
const auto next_execve = BDMPI_LOOK_UP(execve);
const auto next_execvpe = BDMPI_LOOK_UP(execvpe);
const auto next_fexecve = BDMPI_LOOK_UP(fexecve);
const auto next_execveat = BDMPI_LOOK_UP(execveat);
const auto next_posix_spawn = BDMPI_LOOK_UP(posix_spawn);
const auto next_posix_spawnp = BDMPI_LOOK_UP(posix_spawnp);
const auto next_system = BDMPI_LOOK_UP(system);
const auto next_popen = BDMPI_LOOK_UP(popen);

const char* value_in(const char* entry, const char* name) {
  const size_t length = std::strlen(name);
  return std::strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : nullptr;
}

const char* find(Words environment, const char* name) {
  for (; environment != nullptr && *environment != nullptr; ++environment) {
    if (const char* value = value_in(*environment, name)) return value;
  }
  return nullptr;
}

// Copies, since a program may write its title over the originals. They share one allocation, because each
// size that malloc is asked for costs the process a page.
[[gnu::constructor]] void save() {
  std::array<const char*, saved.size()> entries{};
  size_t bytes = 0;
  for (size_t index = 0; index < saved.size(); ++index) {
    const char* value = find(environ, kSlaveVariables[index]);
    if (value == nullptr) continue;
    entries[index] = value - 1 - std::strlen(kSlaveVariables[index]);
    bytes += std::strlen(entries[index]) + 1;
  }
  copies = bytes == 0 ? nullptr : static_cast<char*>(std::malloc(bytes));
  char* end = copies;
  for (size_t index = 0; index < saved.size() && copies != nullptr; ++index) {
    if (entries[index] == nullptr) continue;
    saved[index] = end;
    end = stpcpy(end, entries[index]) + 1;
    if (libraries == nullptr) libraries = value_in(saved[index], bdmpi::kPreloadVariable);
  }
}

// Calls `run` with the environment as it should be, which is `given` itself if that lacks nothing.
template <class Run>
auto with_variables(Words given, Run run) {
  if (libraries == nullptr || MPII_Is_preloading() == 0) return run(given);
  size_t count = 0;
  while (given != nullptr && given[count] != nullptr) ++count;
  auto** const entries = static_cast<char**>(alloca((count + saved.size() + 2) * sizeof(char*)));
  char** end = std::copy_n(given, count, entries);
  for (size_t index = 0; index < saved.size(); ++index) {
    if (saved[index] != nullptr && find(given, kSlaveVariables[index]) == nullptr) *end++ = saved[index];
  }

  // A master that was started inside this slave names libraries of its own.
  const char* named = find(given, bdmpi::kPreloadVariable);
  const char* ours = named != nullptr ? named : libraries;
  const char* theirs = find(given, kLoaderVariable);
  if (theirs == nullptr) theirs = "";
  if (std::strstr(theirs, ours) == nullptr) {
    end =
        std::remove_if(entries, end, [](char* entry) { return value_in(entry, kLoaderVariable) != nullptr; });
    const size_t bytes = std::strlen(kLoaderVariable) + std::strlen(theirs) + std::strlen(ours) + 3;
    *end = static_cast<char*>(alloca(bytes));
    std::snprintf(*end++, bytes, "%s=%s%s%s", kLoaderVariable, theirs, *theirs != '\0' ? ":" : "", ours);
  } else if (end == entries + count) {
    return run(given);
  }
  *end = nullptr;
  return run(entries);
}

// For the calls that take no environment and start their child inside libc.
template <class Run>
auto with_own_variables(Run run) {
  return with_variables(environ, [&](Words environment) {
    if (environment == environ) return run();
    char** const before = std::exchange(environ, const_cast<char**>(environment));
    const auto result = run();
    environ = before;
    return result;
  });
}

// Calls `run` with the arguments of an execl, and leaves `rest` after their null.
template <class Run>
int with_arguments(const char* first, va_list* rest, Run run) {
  va_list counting;
  va_copy(counting, *rest);
  size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counting, const char*)) ++count;
  va_end(counting);
  auto** const words = static_cast<char**>(alloca(count * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (size_t index = 1; index < count; ++index) words[index] = va_arg(*rest, char*);
  return run(words);
}

}  // namespace

extern "C" {

int execve(const char* path, Words words, Words given) noexcept {
  return with_variables(given, [&](Words all) { return BDMPI_NEXT(execve)(path, words, all); });
}

int execvpe(const char* file, Words words, Words given) noexcept {
  return with_variables(given, [&](Words all) { return BDMPI_NEXT(execvpe)(file, words, all); });
}

int fexecve(int fd, Words words, Words given) noexcept {
  return with_variables(given, [&](Words all) { return BDMPI_NEXT(fexecve)(fd, words, all); });
}

int execveat(int folder, const char* path, Words words, Words given, int flags) noexcept {
  return with_variables(given,
                        [&](Words all) { return BDMPI_NEXT(execveat)(folder, path, words, all, flags); });
}

int execv(const char* path, Words words) noexcept { return execve(path, words, environ); }

int execvp(const char* file, Words words) noexcept { return execvpe(file, words, environ); }

int execl(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_arguments(first, &rest, [&](Words words) { return execv(path, words); });
  va_end(rest);
  return result;
}

int execlp(const char* file, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_arguments(first, &rest, [&](Words words) { return execvp(file, words); });
  va_end(rest);
  return result;
}

int execle(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result =
      with_arguments(first, &rest, [&](Words words) { return execve(path, words, va_arg(rest, Words)); });
  va_end(rest);
  return result;
}

int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, Words words, Words given) {
  return with_variables(
      given, [&](Words all) { return BDMPI_NEXT(posix_spawn)(pid, path, actions, attributes, words, all); });
}

int posix_spawnp(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, Words words, Words given) {
  return with_variables(
      given, [&](Words all) { return BDMPI_NEXT(posix_spawnp)(pid, file, actions, attributes, words, all); });
}

int system(const char* command) {
  return with_own_variables([&] { return BDMPI_NEXT(system)(command); });
}

FILE* popen(const char* command, const char* mode) {
  return with_own_variables([&] { return BDMPI_NEXT(popen)(command, mode); });
}

}  // extern "C"
