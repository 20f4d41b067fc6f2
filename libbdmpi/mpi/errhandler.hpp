// Error handlers. All of this needs the library's lock, except Action.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <utility>

namespace bdmpi::mpi {

// What a handle names, from the bits in which MPICH's layout keeps that.
enum class ObjectKind : uint8_t { kComm = 1, kDatatype = 3, kFile = 4, kWindow = 8, kSession = 14 };
inline ObjectKind kind_of(int handle) { return ObjectKind{static_cast<uint8_t>(handle >> 26 & 0xf)}; }
const char* name_of(ObjectKind kind);

// An MPI_File is an integer handle like the others, in the form of a pointer.
inline constexpr int kNoFile = 0x10000000;
inline MPI_File file_pointer(int handle) {
  return handle == kNoFile ? MPI_FILE_NULL
                           : reinterpret_cast<MPI_File>(uintptr_t{static_cast<uint32_t>(handle)});
}
inline int file_number(MPI_File file) { return static_cast<int>(reinterpret_cast<uintptr_t>(file)); }

// A counted reference. The default one is MPI_ERRORS_ARE_FATAL.
class Errhandler {
 public:
  // What to do about an error. It stays valid when the handler is freed.
  struct Action {
    using Function = void(void* object, int* code, ...);
    using Proxy = void(int kind, void* object, int* code, Function* function);  // Of MPICH's C++ library.

    bool is_fatal = true;
    Function* function = nullptr;
    Proxy* proxy = nullptr;
    // The Fortran library of a later MPICH has the object and the code passed by value, and then this.
    bool is_by_value = false;
    std::shared_ptr<void> state{};

    int call(int object, int code) const;  // Returns the code as the function left it.
  };

  // Of MPI::ERRORS_THROW_EXCEPTIONS. MPICH's C++ library has none, and throws when a call returns an error.
  static inline Action::Function* throwing_function = nullptr;

  // A new handler, to which the program holds a handle.
  static MPI_Errhandler create(ObjectKind kind, Action action);
  static bool exists(MPI_Errhandler handle);

  Errhandler() = default;
  explicit Errhandler(MPI_Errhandler handle);  // It must exist.
  Errhandler(const Errhandler& other) : Errhandler(other.handle_) { was_chosen_ = other.was_chosen_; }
  Errhandler& operator=(Errhandler other) noexcept {
    std::swap(handle_, other.handle_);
    was_chosen_ = other.was_chosen_;
    return *this;
  }
  ~Errhandler();

  bool is_default() const { return handle_ == MPI_ERRORS_ARE_FATAL; }
  bool was_chosen() const { return was_chosen_; }  // By the program, if only for a parent.
  bool suits(ObjectKind kind) const;
  Action action() const;
  void set_proxy(Action::Proxy* proxy) const;

  // The program frees each handle once. False if it holds none.
  MPI_Errhandler hand_out() const;
  bool take_back() const;

 private:
  MPI_Errhandler handle_ = MPI_ERRORS_ARE_FATAL;
  bool was_chosen_ = false;
};

}  // namespace bdmpi::mpi
