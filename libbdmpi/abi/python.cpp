#include "libbdmpi/abi/python.hpp"

#include <link.h>

#include <map>
#include <string>
#include <utility>

#include "libbdmpi/abi/stacks.hpp"
#include "support/file_name.hpp"

// Objects, frames and thread states are all opaque here.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyGILState_Ensure();
[[gnu::weak]] void PyGILState_Release(int state);
[[gnu::weak]] int PyGILState_Check();
[[gnu::weak]] int PyGC_Disable();
[[gnu::weak]] int PyGC_Enable();
[[gnu::weak]] int PyErr_CheckSignals();
[[gnu::weak]] int PyErr_ExceptionMatches(void* type);
[[gnu::weak]] void PyErr_Clear();
[[gnu::weak]] void PyErr_Print();
[[gnu::weak]] void* PyGILState_GetThisThreadState();
[[gnu::weak]] void* PyEval_GetFrame();
[[gnu::weak]] void* PyFrame_GetBack(void* frame);
[[gnu::weak]] void* PyFrame_GetCode(void* frame);
[[gnu::weak]] int PyFrame_GetLineNumber(void* frame);
[[gnu::weak]] void* PyObject_GetAttrString(void* object, const char* name);
[[gnu::weak]] const char* PyUnicode_AsUTF8(void* text);
[[gnu::weak]] void* PyErr_Occurred();
[[gnu::weak]] void Py_IncRef(void* object);
[[gnu::weak]] void Py_DecRef(void* object);
[[gnu::weak]] extern void* PyExc_SystemExit;
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace bdmpi::abi {
namespace {

constexpr size_t kMostFunctions = 4096;

struct Function {
  std::string name;
  std::string file;
  bool is_installed = false;
  std::map<int, std::string> lines{};
};

std::string text_of(void* object, const char* attribute) {
  void* value = PyObject_GetAttrString(object, attribute);
  const char* text = value != nullptr ? PyUnicode_AsUTF8(value) : nullptr;
  std::string copy = text != nullptr ? text : "?";
  PyErr_Clear();
  Py_DecRef(value);
  return copy;
}

// Python's lock guards the table, which keeps each code object alive, so that no other takes its address.
Function* function_of(void* frame) {
  static auto* const functions = new std::map<void*, Function>;
  void* code = PyFrame_GetCode(frame);
  auto entry = functions->find(code);
  if (entry == functions->end() && functions->size() < kMostFunctions) {
    const std::string path = text_of(code, "co_filename");
    const bool is_installed = path.find("/lib/python") != std::string::npos || path.starts_with("<frozen");
    Function function{text_of(code, "co_name"), std::string(file_name(path)), is_installed};
    return &functions->emplace(code, std::move(function)).first->second;
  }
  Py_DecRef(code);
  return entry == functions->end() ? nullptr : &entry->second;
}

// The innermost of the user's own frames or, if there is none, of all.
const char* find_place() {
  const char* place = nullptr;
  void* frame = PyEval_GetFrame();
  Py_IncRef(frame);
  while (frame != nullptr) {
    Function* function = function_of(frame);
    const bool is_own = function != nullptr && !function->is_installed;
    if (is_own || (function != nullptr && place == nullptr)) {
      const auto [entry, is_new] = function->lines.try_emplace(PyFrame_GetLineNumber(frame));
      if (is_new)
        entry->second = function->name + " (" + function->file + ':' + std::to_string(entry->first) + ')';
      place = entry->second.c_str();
    }
    Py_DecRef(std::exchange(frame, is_own ? nullptr : PyFrame_GetBack(frame)));
  }
  return place;
}

}  // namespace

bool has_python() { return PyErr_CheckSignals != nullptr; }

void run_python_handlers() {
  // mpi4py calls MPI_Finalize after the interpreter has shut down.
  if (!has_python() || Py_IsInitialized() == 0) return;
  const int state = PyGILState_Ensure();
  if (PyErr_CheckSignals() != 0)
    PyErr_ExceptionMatches(PyExc_SystemExit) != 0 ? PyErr_Clear() : PyErr_Print();
  PyGILState_Release(state);
}

const char* python_place() {
  if (PyFrame_GetBack == nullptr || Py_IsInitialized() == 0 || PyGILState_GetThisThreadState() == nullptr)
    return nullptr;
  const int state = PyGILState_Ensure();
  // From 3.11 on frames are made on demand, and that must not run the program's finalizers.
  const bool was_collecting = PyGC_Disable != nullptr && PyGC_Disable() != 0;
  const char* place = PyErr_Occurred() == nullptr ? find_place() : nullptr;
  if (was_collecting) PyGC_Enable();
  PyGILState_Release(state);
  return place;
}

bool is_python_extension(uintptr_t caller) {
  if (!has_python() || Py_IsInitialized() == 0) return false;
  const auto holds_caller = [&](auto* function) {
    const auto [first, end] = bounds_of_module_at(reinterpret_cast<uintptr_t>(function));
    return caller >= first && caller < end;
  };
  if (holds_caller(&Py_IsInitialized) || holds_caller(&dl_iterate_phdr)) return false;
  // NumPy gives up Python's lock around calloc, and holds none of its own.
  return PyGILState_Check() != 0 || module_at(caller).path.find("/_multiarray_umath.") != std::string::npos;
}

}  // namespace bdmpi::abi
