#include "libbdmpi/foreign/c_calls.hpp"

#include <cstring>

#include "libbdmpi/mpi/later_names.hpp"
#include "skins.hpp"

namespace bdmpi::foreign::c {
namespace {

constinit thread_local Callback* latest_extension = nullptr;

Handle type_out(MPI_Datatype type) { return from_native<Handle>(Kind::kType, type); }

template <class Count>
void reduce(void* in, void* inout, MPI_Count count, MPI_Datatype type, void* state) {
  const Closure& closure = Closure::of(state);
  Handle handle = type_out(type);
  auto length = static_cast<Count>(count);
  closure.call<void>(0, in, inout, &length, &handle, *static_cast<Callback*>(closure.owned));
}

template <class Count>
int create_counted_op(CallSite site, Callback function, int commutes, MPI_Op* op) {
  latest_extension = &(*static_cast<Callback*>(allocate(sizeof(Callback))) = nullptr);
  return create_op(site, reduce<Count>, {{function}, nullptr, latest_extension}, commutes, op);
}

// In the standard ABI, MPI_DUP_FN is the number 1.
bool is_dup(Callback function) { return reinterpret_cast<uintptr_t>(function) == 1; }

template <Kind kKind>
int copy_attribute(int object, int key, void* state, void* value, void* copy, int* flag) {
  const Closure& closure = Closure::of(state);
  return kErrors.in(
      closure.call<int>(0, from_native<Handle>(kKind, object), key, closure.state, value, copy, flag));
}

template <Kind kKind>
int delete_attribute(int object, int key, void* value, void* state) {
  const Closure& closure = Closure::of(state);
  return kErrors.in(closure.call<int>(1, from_native<Handle>(kKind, object), key, value, closure.state));
}

template <Kind kKind>
int create_key_of(CallSite site, const Closure& closure, int* key) {
  const auto [copy, remove, unused] = closure.functions;
  return create_key(site, kKind, is_dup(copy) ? MPI_DUP_FN : if_given(copy, copy_attribute<kKind>),
                    if_given(remove, delete_attribute<kKind>), closure, key);
}

// A predefined attribute is a pointer to an int, which must outlast the call.
int translate_attribute(int code, int key, void* value, const int* flag) {
  const Constants* set = constants_of_attribute(key);
  if (code != MPI_SUCCESS || set == nullptr || *flag == 0) return code;
  const int* native = nullptr;
  std::memcpy(static_cast<void*>(&native), value, sizeof native);
  // The native values of one set are near each other, and those of an error code may change in place.
  static std::array<std::array<int, 8>, 4> kept;
  int* place = set == &kErrors ? kept[0].data()
                               : &kept[set == &kRanks     ? 1
                                       : set == &kFlavors ? 2
                                                          : 3][static_cast<unsigned>(*native) % 8];
  *place = set->out(*native);
  std::memcpy(value, static_cast<void*>(&place), sizeof place);
  return code;
}

template <size_t kIndex, class Count>
int convert(void* memory, MPI_Datatype type, MPI_Count count, void* file, MPI_Offset position, void* state) {
  const Closure& closure = Closure::of(state);
  return closure.call<int>(kIndex, memory, type_out(type), static_cast<Count>(count), file, position,
                           closure.state);
}

int extent_in_file(MPI_Datatype type, MPI_Aint* extent, void* state) {
  return Closure::of(state).call<int>(2, type_out(type), extent, Closure::of(state).state);
}

// The integers of a subarray end with its order. Those of a darray end with four arrays or three, and the
// order.
int translate_contents(int code, MPI_Datatype type, int* integers) {
  if (code != MPI_SUCCESS) return code;
  std::array<MPI_Count, 4> counts{};
  int combiner = 0;
  MPII_Skin_MPI_Type_get_envelope_c(CallSite{}, type, counts.data(), &counts[1], &counts[2], &counts[3],
                                    &combiner);
  if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY) return code;
  int* order = integers + counts[0] - 1;
  *order = kOrders.out(*order);
  const int dimensions = combiner == MPI_COMBINER_DARRAY ? integers[2] : 0;
  for (int& each : std::span(order - 3 * dimensions, dimensions)) each = kDistributions.out(each);
  for (int& each : std::span(order - 2 * dimensions, dimensions)) each = kDistributionArguments.out(each);
  return code;
}

int translate_detached(int code, void* address) {
  if (code == MPI_SUCCESS && std::memcmp(address, &mpi::kBufferAutomatic, sizeof(void*)) == 0) {
    std::memcpy(address, &kBufferAutomatic, sizeof(void*));
  }
  return code;
}

}  // namespace

int op_create(CallSite site, Callback function, int commutes, MPI_Op* op) {
  return create_counted_op<int>(site, function, commutes, op);
}

int op_create_c(CallSite site, Callback function, int commutes, MPI_Op* op) {
  return create_counted_op<MPI_Count>(site, function, commutes, op);
}

void extend_latest_op(Callback function) { *latest_extension = function; }

int create_keyval(CallSite site, Kind kind, const Closure& closure, int* key) {
  if (kind == Kind::kComm) return create_key_of<Kind::kComm>(site, closure, key);
  return kind == Kind::kType ? create_key_of<Kind::kType>(site, closure, key)
                             : create_key_of<Kind::kWin>(site, closure, key);
}

int comm_get_attr(CallSite site, MPI_Comm comm, int key, void* value, int* flag) {
  return translate_attribute(MPII_Skin_MPI_Comm_get_attr(site, comm, key, value, flag), key, value, flag);
}

int type_get_attr(CallSite site, MPI_Datatype type, int key, void* value, int* flag) {
  return MPII_Skin_MPI_Type_get_attr(site, type, key, value, flag);
}

int win_get_attr(CallSite site, MPI_Win window, int key, void* value, int* flag) {
  return translate_attribute(MPII_Skin_MPI_Win_get_attr(site, window, key, value, flag), key, value, flag);
}

// Open MPI lets any of the three be null.
int grequest_start(CallSite site, Callback query, Callback release, Callback cancel, void* state,
                   MPI_Request* request) {
  const auto our_query = [](void* closure, MPI_Status* native) {
    const Closure& own = Closure::of(closure);
    if (own.functions[0] == nullptr) return MPI_SUCCESS;
    alignas(8) std::array<Status, 2> status{};  // The second is room for the standard ABI's larger one.
    store_status(*native, status.data());
    const int code = own.call<int>(0, own.state, status.data());
    *native = native_status(status[0]);
    return kErrors.in(code);
  };
  const auto our_release = [](void* closure) {
    const Closure own = Closure::of(closure);
    Closure::destroy(closure);
    return own.functions[1] == nullptr ? MPI_SUCCESS : kErrors.in(own.call<int>(1, own.state));
  };
  const auto our_cancel = [](void* closure, int is_complete) {
    const Closure& own = Closure::of(closure);
    return own.functions[2] == nullptr ? MPI_SUCCESS : kErrors.in(own.call<int>(2, own.state, is_complete));
  };
  return start_request(site, our_query, our_release, our_cancel, {{query, release, cancel}, state}, request);
}

int register_datarep(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                     void* state) {
  return register_representation(site, name, convert<0, int>, convert<1, int>, extent_in_file,
                                 {{read, write, extent}, state});
}

int register_datarep_c(CallSite site, const char* name, Callback read, Callback write, Callback extent,
                       void* state) {
  return register_representation(site, name, convert<0, MPI_Count>, convert<1, MPI_Count>, extent_in_file,
                                 {{read, write, extent}, state});
}

int type_get_contents(CallSite site, MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                      int* integers, MPI_Aint* addresses, MPI_Datatype* types) {
  return translate_contents(MPII_Skin_MPI_Type_get_contents(site, type, most_integers, most_addresses,
                                                            most_types, integers, addresses, types),
                            type, integers);
}

int type_get_contents_c(CallSite site, MPI_Datatype type, MPI_Count most_integers, MPI_Count most_addresses,
                        MPI_Count most_counts, MPI_Count most_types, int* integers, MPI_Aint* addresses,
                        MPI_Count* counts, MPI_Datatype* types) {
  return translate_contents(
      MPII_Skin_MPI_Type_get_contents_c(site, type, most_integers, most_addresses, most_counts, most_types,
                                        integers, addresses, counts, types),
      type, integers);
}

int buffer_detach(CallSite site, void* address, int* bytes) {
  return translate_detached(MPII_Skin_MPI_Buffer_detach(site, address, bytes), address);
}

int buffer_detach_c(CallSite site, void* address, MPI_Count* bytes) {
  return translate_detached(MPII_Skin_MPI_Buffer_detach_c(site, address, bytes), address);
}

int comm_detach_buffer(CallSite site, MPI_Comm comm, void* address, int* bytes) {
  return translate_detached(MPII_Skin_MPI_Comm_detach_buffer(site, comm, address, bytes), address);
}

int comm_detach_buffer_c(CallSite site, MPI_Comm comm, void* address, MPI_Count* bytes) {
  return translate_detached(MPII_Skin_MPI_Comm_detach_buffer_c(site, comm, address, bytes), address);
}

int session_detach_buffer(CallSite site, MPI_Session session, void* address, int* bytes) {
  return translate_detached(MPII_Skin_MPI_Session_detach_buffer(site, session, address, bytes), address);
}

int session_detach_buffer_c(CallSite site, MPI_Session session, void* address, MPI_Count* bytes) {
  return translate_detached(MPII_Skin_MPI_Session_detach_buffer_c(site, session, address, bytes), address);
}

}  // namespace bdmpi::foreign::c
