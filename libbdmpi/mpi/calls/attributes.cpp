// A callback may call MPI and change any attribute, so nothing that was looked up is kept across one.
#include "libbdmpi/mpi/calls/attributes.hpp"

#include <bdmpi.h>

#include <climits>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "libbdmpi/node/origin.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;
using mpi::ObjectKind;

// Its handle stays valid until it has been freed and no attribute has it.
struct Keyval {
  ObjectKind kind;
  MPI_Copy_function* copy;
  MPI_Delete_function* remove;
  void* state;
  CopyProxy* copy_proxy = nullptr;
  DeleteProxy* delete_proxy = nullptr;
  std::shared_ptr<void> owned_state{};
  bool is_freed = false;
  uint64_t attributes = 0;
};

struct Attribute {
  Attribute(int its_key, intptr_t its_value, AttributeForm its_form)
      : key(its_key), form(its_form), integer(static_cast<int>(its_value)), value(its_value) {}

  void* raw() const { return reinterpret_cast<void*>(value); }

  // C sees a value that Fortran has set through a pointer.
  void* in_c() {
    if (form == AttributeForm::kPointer) return raw();
    return form == AttributeForm::kInteger ? static_cast<void*>(&integer) : &value;
  }

  int key;
  AttributeForm form;
  int integer;
  intptr_t value;
};

struct Object {
  std::list<Attribute> attributes;  // The oldest first. Their addresses are stable.
  std::list<Attribute> predefined;
  std::optional<std::string> name;
};

struct Registry {
  mpi::HandleTable<std::unique_ptr<Keyval>, MPI_KEYVAL_INVALID> keys;
  std::map<int, Object> objects;
  std::list<Attribute> of_job;
};

// Never destroyed: a program may call MPI from its own exit handlers.
Registry& registry() {
  static auto* const all = new Registry;
  return *all;
}

Attribute* find_in(std::list<Attribute>& attributes, int key) {
  for (Attribute& each : attributes) {
    if (each.key == key) return &each;
  }
  return nullptr;
}

Object* find_object(int handle) {
  const auto found = registry().objects.find(handle);
  return found == registry().objects.end() ? nullptr : &found->second;
}

Attribute* find_attribute(int object, int key) {
  Object* found = find_object(object);
  return found == nullptr ? nullptr : find_in(found->attributes, key);
}

// Fortran's name for a predefined key is one above C's.
bool is_predefined(int key, ObjectKind kind) {
  if (kind == ObjectKind::kComm) return key >= MPI_TAG_UB && key <= MPI_APPNUM + 1;
  return kind == ObjectKind::kWindow && key >= MPI_WIN_BASE && key <= MPI_WIN_MODEL + 1;
}

Keyval& checked_key(int key, ObjectKind kind) {
  if (key == MPI_KEYVAL_INVALID) fail(MPI_ERR_KEYVAL, "keyval is MPI_KEYVAL_INVALID");
  if (is_predefined(key, kind)) fail(MPI_ERR_KEYVAL, "keyval is predefined, and cannot be changed");
  Keyval* found = registry().keys.find(key);
  if (found == nullptr) fail(MPI_ERR_KEYVAL, "keyval is ", key, ", which is not a key for ", name_of(kind));
  if (found->kind != kind) {
    fail(MPI_ERR_KEYVAL, "keyval is a key for ", name_of(found->kind), ", not for ", name_of(kind));
  }
  return *found;
}

void drop_if_unused(int key) {
  const Keyval* found = registry().keys.find(key);
  if (found->is_freed && found->attributes == 0) registry().keys.remove(key);
}

// Keeps a key alive, as an attribute does.
class KeyHold {
 public:
  explicit KeyHold(int key) : key_(key) { ++registry().keys.find(key_)->attributes; }
  KeyHold(const KeyHold&) = delete;
  KeyHold& operator=(const KeyHold&) = delete;
  ~KeyHold() {
    --registry().keys.find(key_)->attributes;
    drop_if_unused(key_);
  }

 private:
  int key_;
};

void store(int object, const Attribute& attribute) {
  if (Attribute* old = find_attribute(object, attribute.key)) {
    *old = attribute;
    return;
  }
  registry().objects[object].attributes.push_back(attribute);
  ++registry().keys.find(attribute.key)->attributes;
}

void erase(int object, int key) {
  if (find_attribute(object, key) == nullptr) return;
  find_object(object)->attributes.remove_if([&](const Attribute& each) { return each.key == key; });
  --registry().keys.find(key)->attributes;
  drop_if_unused(key);
}

void check_callback(int code, const char* which) {
  if (code == MPI_SUCCESS) return;
  const int error_class =
      code > MPI_ERR_LASTCODE && mpi::class_of_code(code) > 0 ? code : mpi::class_of_code(code);
  fail(error_class > 0 ? error_class : MPI_ERR_OTHER, "an attribute's ", which, " function returned ", code);
}

// Returns the callback's code.
int run_delete(Call& call, int object, Attribute attribute) {
  const Keyval key = *registry().keys.find(attribute.key);
  if (key.remove == nullptr) return MPI_SUCCESS;
  return call.unlocked([&] {
    if (key.delete_proxy == nullptr) return key.remove(object, attribute.key, attribute.in_c(), key.state);
    return key.delete_proxy(key.remove, object, attribute.key, attribute.form, attribute.raw(), key.state);
  });
}

int copy_one(Call& call, int from, int to, int key_handle) {
  const Attribute* found = find_attribute(from, key_handle);
  if (found == nullptr) return MPI_SUCCESS;
  Attribute attribute = *found;
  const KeyHold hold(key_handle);
  const Keyval key = *registry().keys.find(key_handle);
  if (key.copy == nullptr) return MPI_SUCCESS;
  if (key.copy == MPI_DUP_FN && key.copy_proxy == nullptr) {
    store(to, attribute);
    return MPI_SUCCESS;
  }
  void* copy = nullptr;
  int flag = 0;
  const int code = call.unlocked([&] {
    if (key.copy_proxy == nullptr)
      return key.copy(from, key_handle, key.state, attribute.in_c(), &copy, &flag);
    return key.copy_proxy(key.copy, from, key_handle, key.state, attribute.form, attribute.raw(), &copy,
                          &flag);
  });
  const AttributeForm form = key.copy_proxy == nullptr ? AttributeForm::kPointer : attribute.form;
  if (code == MPI_SUCCESS && flag != 0) store(to, {key_handle, reinterpret_cast<intptr_t>(copy), form});
  return code;
}

// The latest first. Returns the first failure, at which it stops unless `forced`.
int delete_all(Call& call, int object, bool forced) {
  int failure = MPI_SUCCESS;
  for (Object* found = find_object(object); found != nullptr && !found->attributes.empty();
       found = find_object(object)) {
    const Attribute last = found->attributes.back();
    const int code = run_delete(call, object, last);
    if (code != MPI_SUCCESS && !forced) return code;
    if (failure == MPI_SUCCESS) failure = code;
    erase(object, last.key);
  }
  registry().objects.erase(object);
  return failure;
}

void delete_one(Call& call, int object, int key) {
  checked_key(key, mpi::kind_of(object));
  const Attribute* found = find_attribute(object, key);
  if (found == nullptr) return;
  check_callback(run_delete(call, object, *found), "delete");
  erase(object, key);
}

Attribute* job_attribute(Call& call, int key) {
  std::list<Attribute>& all = registry().of_job;
  if (all.empty()) {
    const JobShape shape = call.runtime().client.config().shape;
    for (const auto& [its_key, value] : {std::pair<int, int>{MPI_TAG_UB, INT_MAX},
                                         {MPI_HOST, MPI_PROC_NULL},
                                         {MPI_IO, MPI_ANY_SOURCE},
                                         {MPI_WTIME_IS_GLOBAL, shape.nodes == 1 ? 1 : 0},
                                         {MPI_UNIVERSE_SIZE, shape.ranks},
                                         {MPI_APPNUM, program_number()},
                                         {MPI_LASTUSEDCODE, 0}}) {
      all.emplace_back(its_key, value, AttributeForm::kInteger);
    }
  }
  all.back() = {MPI_LASTUSEDCODE, mpi::last_used_code(), AttributeForm::kInteger};
  return find_in(all, key);
}

std::string clipped(const char* name) { return {name, strnlen(name, MPI_MAX_OBJECT_NAME - 1)}; }

void copy_name(std::string_view name, char* to, int* length) {
  to[name.copy(to, name.size())] = '\0';
  *length = static_cast<int>(name.size());
}

}  // namespace

void copy_attributes(Call& call, int from, int to) {
  const Object* found = find_object(from);
  if (found == nullptr) return;
  std::vector<int> keys;
  for (const Attribute& each : found->attributes) keys.push_back(each.key);
  for (const int key : keys) {
    const int code = copy_one(call, from, to, key);
    if (code != MPI_SUCCESS) delete_all(call, to, /*forced=*/true);
    check_callback(code, "copy");
  }
}

void delete_attributes(Call& call, int object) {
  check_callback(delete_all(call, object, /*forced=*/false), "delete");
}

void delete_last_attributes(Call& call) {
  for (const MPI_Comm comm : {MPI_COMM_SELF, BDMPI_COMM_NODE, BDMPI_COMM_CWORLD, MPI_COMM_WORLD}) {
    check_callback(delete_all(call, comm, /*forced=*/true), "delete");
  }
}

void set_window_attributes(MPI_Win window, void* base, MPI_Aint size, int displacement_unit, int flavor,
                           int model) {
  using enum AttributeForm;
  registry().objects[window].predefined = {{MPI_WIN_BASE, reinterpret_cast<intptr_t>(base), kPointer},
                                           {MPI_WIN_SIZE, size, kAddress},
                                           {MPI_WIN_DISP_UNIT, displacement_unit, kInteger},
                                           {MPI_WIN_CREATE_FLAVOR, flavor, kInteger},
                                           {MPI_WIN_MODEL, model, kInteger}};
}

void set_proxies(int key, CopyProxy* copy, DeleteProxy* remove) {
  Keyval* found = registry().keys.find(key);
  if (found == nullptr) return;
  found->copy_proxy = copy;
  found->delete_proxy = remove;
}

void own_key_state(int key, Destructor* destroy) {
  if (Keyval* found = registry().keys.find(key)) found->owned_state = {found->state, destroy};
}

void set_attribute(Call& call, int object, int key, void* value, AttributeForm form) {
  checked_key(key, mpi::kind_of(object));
  const KeyHold hold(key);
  if (const Attribute* old = find_attribute(object, key))
    check_callback(run_delete(call, object, *old), "delete");
  store(object, {key, reinterpret_cast<intptr_t>(value), form});
}

void get_attribute(Call& call, int object, int key, void* value, int* flag, AttributeForm form) {
  const ObjectKind kind = mpi::kind_of(object);
  Attribute* found = nullptr;
  if (is_predefined(key, kind)) {
    if (key % 2 == 0) form = AttributeForm::kAddress;
    const int c_key = (key - 1) | 1;
    found = kind == ObjectKind::kComm ? job_attribute(call, c_key)
                                      : find_in(registry().objects[object].predefined, c_key);
  } else {
    checked_key(key, kind);
    found = find_attribute(object, key);
  }
  *flag = found != nullptr ? 1 : 0;
  if (found == nullptr) return;
  void* result = form == AttributeForm::kPointer ? found->in_c() : found->raw();
  std::memcpy(value, &result, sizeof result);
}

namespace core {

void create_keyval(Call& /*call*/, ObjectKind kind, MPI_Copy_function* copy, MPI_Delete_function* remove,
                   int* key, void* state) {
  *key = registry().keys.add(std::make_unique<Keyval>(Keyval{kind, copy, remove, state}));
}

void free_keyval(Call& /*call*/, ObjectKind kind, int* key) {
  checked_key(*key, kind).is_freed = true;
  drop_if_unused(std::exchange(*key, MPI_KEYVAL_INVALID));
}

void comm_set_attr(Call& call, Comm& comm, int key, void* value) {
  set_attribute(call, comm.handle, key, value, AttributeForm::kPointer);
}

void comm_get_attr(Call& call, Comm& comm, int key, void* value, int* flag) {
  get_attribute(call, comm.handle, key, value, flag, AttributeForm::kPointer);
}

void comm_delete_attr(Call& call, Comm& comm, int key) { delete_one(call, comm.handle, key); }

void type_set_attr(Call& call, const Datatype& type, int key, void* value) {
  set_attribute(call, type.handle, key, value, AttributeForm::kPointer);
}

void type_get_attr(Call& call, const Datatype& type, int key, void* value, int* flag) {
  get_attribute(call, type.handle, key, value, flag, AttributeForm::kPointer);
}

void type_delete_attr(Call& call, const Datatype& type, int key) { delete_one(call, type.handle, key); }

void comm_set_name(Call& /*call*/, Comm& comm, const char* name) { comm.name = clipped(name); }

void comm_get_name(Call& /*call*/, Comm& comm, char* name, int* length) {
  copy_name(comm.name, name, length);
}

void type_set_name(Call& /*call*/, const Datatype& type, const char* name) {
  registry().objects[type.handle].name = clipped(name);
}

void type_get_name(Call& /*call*/, const Datatype& type, char* name, int* length) {
  const Object* found = find_object(type.handle);
  if (found != nullptr && found->name) return copy_name(*found->name, name, length);
  copy_name(type.is_derived ? "" : type.name, name, length);
}

}  // namespace core
}  // namespace bdmpi::calls
