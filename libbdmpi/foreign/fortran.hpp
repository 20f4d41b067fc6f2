// What the generated bindings of Open MPI's Fortran need besides the converters for C. Fortran passes
// everything by address, and the length of each text after all else. The constants are those of C.
#pragma once

#include "libbdmpi/foreign/c_calls.hpp"

namespace bdmpi::foreign::fortran {

// What C passes for MPI_BOTTOM, MPI_IN_PLACE, MPI_STATUS_IGNORE and the like.
void* as_in_c(void* buffer);
Status* as_in_c(Status* status);
int* as_in_c(int* weights);

// Without the blanks at either end.
class TextIn {
 public:
  TextIn(const char* text, int length);
  operator const char*() { return text_.data(); }

 private:
  Room<char> text_;
};

// Filled up with blanks.
class TextOut : Text {
 public:
  TextOut(char* to, int length) : to_(to), length_(length) {}
  TextOut(const TextOut&) = delete;
  TextOut& operator=(const TextOut&) = delete;
  ~TextOut();

  operator char*() { return text_.data(); }

 private:
  char* to_;
  int length_;
};

struct IndexCodec {
  static int unset() { return Constant::kNone; }
  static int out(int index) { return index < 0 ? index : index + 1; }
};

// C's lengths count the NUL.
struct LengthCodec {
  static int unset() { return Constant::kNone; }
  static int in(int length) { return length > 0 ? length + 1 : length; }
  static int out(int length) { return length - 1; }
};

struct AddressCodec {
  static MPI_Aint unset() { return INT64_MIN; }
  static MPI_Aint in(int address) { return address; }
  static int out(MPI_Aint address) { return static_cast<int>(address); }
};

inline One<Use::kOut, IndexCodec, int> index_out(int* index) { return {{}, index}; }
inline Many<Use::kOut, IndexCodec, int> indices_out(int* indices, int count) { return {{}, indices, count}; }
inline One<Use::kInOut, LengthCodec, int> length_inout(int* length) { return {{}, length}; }
inline One<Use::kOut, AddressCodec, int> address_out(int* address) { return {{}, address}; }
inline Many<Use::kIn, AddressCodec, const int> addresses_in(const int* addresses, int count) {
  return {{}, addresses, count};
}

// The rest stand for skins, as those of c_calls.hpp do.
int op_create(CallSite site, Callback function, int commutes, MPI_Op* op);

// NOLINTBEGIN(readability-identifier-naming): these stand for functions.
inline constexpr auto comm_create_errhandler = create_handler<Kind::kComm, int>;
inline constexpr auto errhandler_create = comm_create_errhandler;
inline constexpr auto win_create_errhandler = create_handler<Kind::kWin, int>;
inline constexpr auto file_create_errhandler = create_handler<Kind::kFile, int>;
inline constexpr auto session_create_errhandler = create_handler<Kind::kSession, int>;
// NOLINTEND(readability-identifier-naming)

// An attribute's value is an INTEGER in the calls of MPI 1, and as wide as an address in the others.
int keyval_create(CallSite site, Callback copy, Callback remove, int* key, void* state);
int comm_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state);
int type_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state);
int win_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state);
int attr_put(CallSite site, MPI_Comm comm, int key, void* value);
int comm_set_attr(CallSite site, MPI_Comm comm, int key, void* value);
int type_set_attr(CallSite site, MPI_Datatype type, int key, void* value);
int win_set_attr(CallSite site, MPI_Win window, int key, void* value);
int attr_get(CallSite site, MPI_Comm comm, int key, void* value, int* flag);
int comm_get_attr(CallSite site, MPI_Comm comm, int key, void* value, int* flag);
int type_get_attr(CallSite site, MPI_Datatype type, int key, void* value, int* flag);
int win_get_attr(CallSite site, MPI_Win window, int key, void* value, int* flag);

int grequest_start(CallSite site, Callback query, Callback release, Callback cancel, void* state,
                   MPI_Request* request);
int register_datarep(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                     void* state);

// The address is not given back: the argument may be too small for one.
int buffer_detach(CallSite site, void* ignored, int* bytes);
int comm_detach_buffer(CallSite site, MPI_Comm comm, void* ignored, int* bytes);
int session_detach_buffer(CallSite site, MPI_Session session, void* ignored, int* bytes);

}  // namespace bdmpi::foreign::fortran
