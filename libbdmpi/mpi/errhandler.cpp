#include "libbdmpi/mpi/errhandler.hpp"

#include <memory>

#include "libbdmpi/mpi/handle_table.hpp"

namespace bdmpi::mpi {
namespace {

struct UserHandler {
  ObjectKind kind;
  Errhandler::Action action;
  uint64_t handles = 1;
  uint64_t references = 0;
};

// Never destroyed: a program may call MPI from its own exit handlers.
auto& user_handlers() {
  static auto* const table = new HandleTable<std::unique_ptr<UserHandler>, MPI_ERRHANDLER_NULL>;
  return *table;
}

}  // namespace

const char* name_of(ObjectKind kind) {
  if (kind == ObjectKind::kComm) return "communicators";
  if (kind == ObjectKind::kSession) return "sessions";
  if (kind == ObjectKind::kDatatype) return "datatypes";
  return kind == ObjectKind::kFile ? "files" : "windows";
}

int Errhandler::Action::call(int object, int code) const {
  const ObjectKind kind = kind_of(object);
  MPI_File file = file_pointer(object);
  void* argument = kind == ObjectKind::kFile ? static_cast<void*>(&file) : &object;
  auto* untyped = reinterpret_cast<void (*)()>(function);
  if (is_by_value && kind == ObjectKind::kFile) {
    reinterpret_cast<void (*)(MPI_File, int, void*)>(untyped)(file, code, state.get());
  } else if (is_by_value) {
    reinterpret_cast<void (*)(int, int, void*)>(untyped)(object, code, state.get());
  } else if (proxy == nullptr) {
    function(argument, &code);
  } else {
    proxy(kind == ObjectKind::kComm ? 0 : kind == ObjectKind::kFile ? 1 : 2, argument, &code, function);
    return MPI_SUCCESS;  // Or MPICH's C++ classes would call the handler again.
  }
  return code;
}

MPI_Errhandler Errhandler::create(ObjectKind kind, Action action) {
  return user_handlers().add(std::make_unique<UserHandler>(UserHandler{kind, std::move(action)}));
}

bool Errhandler::exists(MPI_Errhandler handle) {
  return handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_RETURN || handle == MPI_ERRORS_ABORT ||
         handle == MPIR_ERRORS_THROW_EXCEPTIONS || user_handlers().find(handle) != nullptr;
}

Errhandler::Errhandler(MPI_Errhandler handle) : handle_(handle), was_chosen_(true) {
  if (UserHandler* user = user_handlers().find(handle_)) ++user->references;
}

Errhandler::~Errhandler() {
  UserHandler* user = user_handlers().find(handle_);
  if (user != nullptr && --user->references == 0 && user->handles == 0) user_handlers().remove(handle_);
}

bool Errhandler::suits(ObjectKind kind) const {
  const UserHandler* user = user_handlers().find(handle_);
  return user == nullptr || user->kind == kind;
}

Errhandler::Action Errhandler::action() const {
  if (const UserHandler* user = user_handlers().find(handle_)) return user->action;
  if (handle_ == MPIR_ERRORS_THROW_EXCEPTIONS) return {.is_fatal = false, .function = throwing_function};
  return {.is_fatal = handle_ == MPI_ERRORS_ARE_FATAL || handle_ == MPI_ERRORS_ABORT};
}

void Errhandler::set_proxy(Action::Proxy* proxy) const {
  if (UserHandler* user = user_handlers().find(handle_)) user->action.proxy = proxy;
}

MPI_Errhandler Errhandler::hand_out() const {
  if (UserHandler* user = user_handlers().find(handle_)) ++user->handles;
  return handle_;
}

bool Errhandler::take_back() const {
  UserHandler* user = user_handlers().find(handle_);
  if (user == nullptr) return true;
  if (user->handles == 0) return false;
  --user->handles;
  return true;
}

}  // namespace bdmpi::mpi
