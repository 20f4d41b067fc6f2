#include "libbdmpi/foreign/fortran.hpp"

#include <cstring>

#include "libbdmpi/foreign/fortran_names.hpp"
#include "skins.hpp"

namespace bdmpi::foreign::fortran {
namespace {

using api::AttributeForm;

template <class Value>
Value load(const void* from) {
  Value value{};
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
void* as_pointer(const void* from) {
  return reinterpret_cast<void*>(static_cast<intptr_t>(load<Value>(from)));
}

template <class Value>
Value as_value(const void* pointer) {
  return static_cast<Value>(reinterpret_cast<intptr_t>(pointer));
}

// Calls a subroutine whose last argument is its error code.
template <class... Arguments>
int run(const Closure& closure, size_t index, Arguments... arguments) {
  int code = MPI_SUCCESS;
  closure.call<void>(index, arguments..., &code);
  return kErrors.in(code);
}

template <Kind kKind, class Value>
int create_key_of(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  api::CopyProxy* our_copy = [](MPI_Copy_function*, int object, int its_key, void* closure, AttributeForm,
                                void* value, void** result, int* flag) {
    int handle = from_native<int>(kKind, object);
    auto extra = as_value<Value>(Closure::of(closure).state);
    auto given = as_value<Value>(value);
    Value made = 0;
    const int code = run(Closure::of(closure), 0, &handle, &its_key, &extra, &given, &made, flag);
    *result = as_pointer<Value>(&made);
    return code;
  };
  api::DeleteProxy* our_delete = [](MPI_Delete_function*, int object, int its_key, AttributeForm, void* value,
                                    void* closure) {
    int handle = from_native<int>(kKind, object);
    auto extra = as_value<Value>(Closure::of(closure).state);
    auto given = as_value<Value>(value);
    return run(Closure::of(closure), 1, &handle, &its_key, &given, &extra);
  };
  const int code = create_key(site, kKind, reinterpret_cast<MPI_Copy_function*>(copy),
                              reinterpret_cast<MPI_Delete_function*>(remove),
                              {{copy, remove}, as_pointer<Value>(state)}, key);
  if (code == MPI_SUCCESS) api::MPII_Keyval_set_proxy(*key, our_copy, our_delete);
  return code;
}

template <class Value>
int get(decltype(&api::MPII_Comm_get_attr) hook, int object, int key, void* value, int* flag) {
  void* found = nullptr;
  const int code = hook(object, key, static_cast<void*>(&found), flag, AttributeForm::kAddress);
  if (code != MPI_SUCCESS || *flag == 0) return code;
  auto result = as_value<Value>(found);
  if (const Constants* set = constants_of_attribute(key)) result = set->out(static_cast<int>(result));
  std::memcpy(value, &result, sizeof result);
  return code;
}

template <size_t kIndex>
int convert(void* memory, MPI_Datatype type, MPI_Count count, void* file, MPI_Offset position,
            void* closure) {
  int handle = from_native<int>(Kind::kType, type);
  auto length = static_cast<int>(count);
  return run(Closure::of(closure), kIndex, memory, &handle, &length, file, &position,
             &Closure::of(closure).state);
}

}  // namespace

void* as_in_c(void* buffer) {
  if (buffer == &mpi_fortran_bottom_) return nullptr;
  return buffer == &mpi_fortran_in_place_ ? reinterpret_cast<void*>(kInPlace) : buffer;
}

Status* as_in_c(Status* status) {
  const void* address = status;
  return address == &mpi_fortran_status_ignore_ || address == &mpi_fortran_statuses_ignore_ ? nullptr
                                                                                            : status;
}

int* as_in_c(int* weights) {
  if (weights == &mpi_fortran_unweighted_) return reinterpret_cast<int*>(kDialect.unweighted);
  return weights == &mpi_fortran_weights_empty_ ? reinterpret_cast<int*>(kDialect.unweighted + 1) : weights;
}

TextIn::TextIn(const char* text, int length) : text_(int64_t{std::max(length, 0)} + 1) {
  const char* end = text + std::max(length, 0);
  while (text < end && *text == ' ') ++text;
  while (text < end && end[-1] == ' ') --end;
  *std::copy(text, end, text_.data()) = '\0';
}

TextOut::~TextOut() {
  if (written() < 0 || length_ <= 0) return;
  std::fill(std::copy_n(text_.data(), std::min<ptrdiff_t>(written(), length_), to_), to_ + length_, ' ');
}

int op_create(CallSite site, Callback function, int commutes, MPI_Op* op) {
  const auto ours = [](void* in, void* inout, MPI_Count count, MPI_Datatype type, void* closure) {
    int handle = from_native<int>(Kind::kType, type);
    auto length = static_cast<int>(count);
    Closure::of(closure).call<void>(0, in, inout, &length, &handle);
  };
  return create_op(site, ours, {{function}}, commutes, op);
}

int keyval_create(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  return create_key_of<Kind::kComm, int>(site, copy, remove, key, state);
}

int comm_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  return create_key_of<Kind::kComm, MPI_Aint>(site, copy, remove, key, state);
}

int type_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  return create_key_of<Kind::kType, MPI_Aint>(site, copy, remove, key, state);
}

int win_create_keyval(CallSite site, Callback copy, Callback remove, int* key, void* state) {
  return create_key_of<Kind::kWin, MPI_Aint>(site, copy, remove, key, state);
}

int attr_put(CallSite /*site*/, MPI_Comm comm, int key, void* value) {
  return api::MPII_Comm_set_attr(comm, key, as_pointer<int>(value), AttributeForm::kInteger);
}

int comm_set_attr(CallSite /*site*/, MPI_Comm comm, int key, void* value) {
  return api::MPII_Comm_set_attr(comm, key, as_pointer<MPI_Aint>(value), AttributeForm::kAddress);
}

int type_set_attr(CallSite /*site*/, MPI_Datatype type, int key, void* value) {
  return api::MPII_Type_set_attr(type, key, as_pointer<MPI_Aint>(value), AttributeForm::kAddress);
}

int win_set_attr(CallSite /*site*/, MPI_Win window, int key, void* value) {
  return api::MPII_Win_set_attr(window, key, as_pointer<MPI_Aint>(value), AttributeForm::kAddress);
}

int attr_get(CallSite /*site*/, MPI_Comm comm, int key, void* value, int* flag) {
  return get<int>(api::MPII_Comm_get_attr, comm, key, value, flag);
}

int comm_get_attr(CallSite /*site*/, MPI_Comm comm, int key, void* value, int* flag) {
  return get<MPI_Aint>(api::MPII_Comm_get_attr, comm, key, value, flag);
}

int type_get_attr(CallSite /*site*/, MPI_Datatype type, int key, void* value, int* flag) {
  return get<MPI_Aint>(api::MPII_Type_get_attr, type, key, value, flag);
}

int win_get_attr(CallSite /*site*/, MPI_Win window, int key, void* value, int* flag) {
  return get<MPI_Aint>(api::MPII_Win_get_attr, window, key, value, flag);
}

// The callbacks are given the program's own variable as their state, which they may change.
int grequest_start(CallSite site, Callback query, Callback release, Callback cancel, void* state,
                   MPI_Request* request) {
  const auto our_query = [](void* closure, MPI_Status* native) {
    Status status{};
    store_status(*native, &status);
    const int code = run(Closure::of(closure), 0, Closure::of(closure).state, &status);
    *native = native_status(status);
    return code;
  };
  const auto our_release = [](void* closure) {
    const Closure own = Closure::of(closure);
    Closure::destroy(closure);
    return run(own, 1, own.state);
  };
  const auto our_cancel = [](void* closure, int is_complete) {
    return run(Closure::of(closure), 2, Closure::of(closure).state, &is_complete);
  };
  return start_request(site, our_query, our_release, our_cancel, {{query, release, cancel}, state}, request);
}

int register_datarep(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                     void* state) {
  const auto unless_null = [](Callback function) {
    return function == mpi_conversion_fn_null_ ? nullptr : function;
  };
  const auto our_extent = [](MPI_Datatype type, MPI_Aint* bytes, void* closure) {
    int handle = from_native<int>(Kind::kType, type);
    return run(Closure::of(closure), 2, &handle, bytes, &Closure::of(closure).state);
  };
  return register_representation(
      site, name, convert<0>, convert<1>, our_extent,
      {{unless_null(read), unless_null(write), extent}, as_pointer<MPI_Aint>(state)});
}

int buffer_detach(CallSite site, void* ignored, int* bytes) {
  return MPII_Skin_MPI_Buffer_detach(site, static_cast<void*>(&ignored), bytes);
}

int comm_detach_buffer(CallSite site, MPI_Comm comm, void* ignored, int* bytes) {
  return MPII_Skin_MPI_Comm_detach_buffer(site, comm, static_cast<void*>(&ignored), bytes);
}

int session_detach_buffer(CallSite site, MPI_Session session, void* ignored, int* bytes) {
  return MPII_Skin_MPI_Session_detach_buffer(site, session, static_cast<void*>(&ignored), bytes);
}

}  // namespace bdmpi::foreign::fortran
