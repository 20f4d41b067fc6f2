#include "libbdmpi/mpi/calls/tools.hpp"

#include <cstring>
#include <map>
#include <numeric>

#include "libbdmpi/heap/hints.hpp"

namespace bdmpi::calls {
namespace {

// Every value is an MPI_UNSIGNED_LONG_LONG.
struct Variable {
  std::string_view name;
  std::string_view text;
  uint64_t (*read)();
  int its_class = 0;  // Of a performance variable.
};

const NodeConfig& config() { return the_runtime.load()->client.config(); }

uint64_t turns() {
  mpi::Runtime* runtime = the_runtime.load();
  return runtime == nullptr
             ? 0
             : runtime->client.segment().rank(runtime->client.rank() - config().first_rank()).turns.load();
}

constexpr auto kControls = std::to_array<Variable>({
    {"bdmpi_nodes", "The nodes of the job", []() -> uint64_t { return config().shape.nodes; }},
    {"bdmpi_slaves", "The ranks of this node (-ns)", []() -> uint64_t { return config().slaves(); }},
    {"bdmpi_slots", "The ranks of this node that run at once (-nr)",
     []() -> uint64_t { return config().slots; }},
    {"bdmpi_inline_limit", "The bytes of the largest message that is kept in shared memory (-im)",
     [] { return config().inline_limit; }},
    {"bdmpi_message_memory", "The bytes of shared memory for each rank's messages (-sm)",
     [] { return config().message_memory; }},
});

constexpr auto kMeasures = std::to_array<Variable>({
    {"bdmpi_resident_bytes", "The process's memory that is in RAM", [] { return heap::usage().resident; },
     MPI_T_PVAR_CLASS_LEVEL},
    {"bdmpi_anonymous_bytes", "The part of the heap that is not in the scratch file",
     [] { return heap::usage().anonymous_mapped; }, MPI_T_PVAR_CLASS_LEVEL},
    {"bdmpi_scratch_bytes", "The part of the heap that is mapped from the scratch file",
     [] { return heap::usage().file_mapped; }, MPI_T_PVAR_CLASS_LEVEL},
    {"bdmpi_turns", "The turns that the rank has begun", turns, MPI_T_PVAR_CLASS_COUNTER},
});

constexpr std::string_view kCategory = "bdmpi";

std::span<const Variable> controls() {
  return std::span(kControls).first(the_runtime.load() != nullptr ? kControls.size() : 0);
}

// A handle or a session. The program knows it by a number that is never used again.
struct Object {
  enum class Kind { kControl, kSession, kMeasure } kind;
  const Variable* variable = nullptr;
  const void* session = nullptr;
  uint64_t start = 0;
};
using Kind = Object::Kind;

struct Tools {
  std::mutex mutex;
  int users = 0;
  uintptr_t last_number = 4096;  // Above every interface's constants.
  std::map<const void*, Object> objects;
};

// Never destroyed: a program may call MPI from its own exit handlers.
Tools& tools() {
  static auto* const all = new Tools;
  return *all;
}

[[noreturn]] void fail(int error) { throw mpi::Error(error, ""); }

template <class Handle>
void make(Handle* handle, const Object& object) {
  *handle = reinterpret_cast<Handle>(++tools().last_number);
  tools().objects.emplace(*handle, object);
}

const Object& find(const void* handle, Kind kind) {
  const auto found = tools().objects.find(handle);
  if (found != tools().objects.end() && found->second.kind == kind) return found->second;
  fail(kind == Kind::kSession ? MPI_T_ERR_INVALID_SESSION : MPI_T_ERR_INVALID_HANDLE);
}

const Object& find_measure(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  find(session, Kind::kSession);
  const Object& measure = find(handle, Kind::kMeasure);
  if (measure.session != session) fail(MPI_T_ERR_INVALID_HANDLE);
  return measure;
}

const Variable& at(std::span<const Variable> all, int index) {
  if (index < 0 || index >= std::ssize(all)) fail(MPI_T_ERR_INVALID_INDEX);
  return all[index];
}

int index_of(std::span<const Variable> all, std::string_view name, int its_class) {
  const auto found = std::ranges::find(all, name, &Variable::name);
  if (found == all.end() || found->its_class != its_class) fail(MPI_T_ERR_INVALID_NAME);
  return static_cast<int>(found - all.begin());
}

void expect_category(int index) {
  if (index != 0) fail(MPI_T_ERR_INVALID_INDEX);
}

template <class T>
void give(T* to, std::type_identity_t<T> value) {
  if (to != nullptr) *to = value;
}

// The length counts the NUL. With no room, it is that of the whole text.
void give(char* to, int* length, std::string_view text) {
  if (length == nullptr) return;
  if (to != nullptr && *length > 0) {
    text = text.substr(0, *length - 1);
    to[text.copy(to, text.size())] = '\0';
  }
  *length = static_cast<int>(text.size()) + 1;
}

void describe(const Variable& variable, char* name, int* name_length, int* verbosity, MPI_Datatype* type,
              MPI_T_enum* enumeration, char* text, int* text_length, int* bind) {
  give(name, name_length, variable.name);
  give(text, text_length, variable.text);
  give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  give(type, MPI_UNSIGNED_LONG_LONG);
  give(enumeration, MPI_T_ENUM_NULL);
  give(bind, MPI_T_BIND_NO_OBJECT);
}

void read(const Object& object, void* to) {
  const uint64_t value = object.variable->read() - object.start;
  std::memcpy(to, &value, sizeof value);
}

void list(int category, size_t count, int length, int* indices) {
  expect_category(category);
  if (length < 0 || (length > 0 && indices == nullptr)) fail(MPI_T_ERR_INVALID);
  std::iota(indices, indices + std::min<size_t>(count, length), 0);
}

}  // namespace

std::unique_lock<std::mutex> lock_tools(const Call& call) {
  std::unique_lock lock(tools().mutex);
  if (tools().users == 0 && std::string_view(call.name) != "MPI_T_init_thread")
    fail(MPI_T_ERR_NOT_INITIALIZED);
  return lock;
}

namespace core {

void t_init_thread(Call& /*call*/, int required, int* provided) {
  *provided = std::clamp(required, MPI_THREAD_SINGLE, MPI_THREAD_MULTIPLE);
  ++tools().users;
}

void t_finalize(Call& /*call*/) {
  if (--tools().users == 0) tools().objects.clear();
}

void t_cvar_get_num(Call& /*call*/, int* count) { *count = static_cast<int>(controls().size()); }

void t_cvar_get_info(Call& /*call*/, int index, char* name, int* name_length, int* verbosity,
                     MPI_Datatype* type, MPI_T_enum* enumeration, char* text, int* text_length, int* bind,
                     int* scope) {
  describe(at(controls(), index), name, name_length, verbosity, type, enumeration, text, text_length, bind);
  give(scope, MPI_T_SCOPE_CONSTANT);
}

void t_cvar_get_index(Call& /*call*/, const char* name, int* index) {
  *index = index_of(controls(), name, 0);
}

void t_cvar_handle_alloc(Call& /*call*/, int index, MPI_T_cvar_handle* handle, int* count) {
  make(handle, {Kind::kControl, &at(controls(), index)});
  *count = 1;
}

void t_cvar_handle_free(Call& /*call*/, MPI_T_cvar_handle* handle) {
  find(*handle, Kind::kControl);
  tools().objects.erase(std::exchange(*handle, MPI_T_CVAR_HANDLE_NULL));
}

void t_cvar_read(Call& /*call*/, MPI_T_cvar_handle handle, void* value) {
  read(find(handle, Kind::kControl), value);
}

void t_cvar_write(Call& /*call*/, MPI_T_cvar_handle handle) {
  find(handle, Kind::kControl);
  fail(MPI_T_ERR_CVAR_SET_NEVER);
}

void t_pvar_get_num(Call& /*call*/, int* count) { *count = kMeasures.size(); }

void t_pvar_get_info(Call& /*call*/, int index, char* name, int* name_length, int* verbosity,
                     MPI_Datatype* type, MPI_T_enum* enumeration, char* text, int* text_length, int* bind,
                     int* its_class, int* is_read_only, int* is_continuous, int* is_atomic) {
  const Variable& variable = at(kMeasures, index);
  describe(variable, name, name_length, verbosity, type, enumeration, text, text_length, bind);
  give(its_class, variable.its_class);
  give(is_read_only, 1);
  give(is_continuous, 1);
  give(is_atomic, 0);
}

void t_pvar_get_index(Call& /*call*/, const char* name, int its_class, int* index) {
  *index = index_of(kMeasures, name, its_class);
}

void t_pvar_session_create(Call& /*call*/, MPI_T_pvar_session* session) { make(session, {Kind::kSession}); }

void t_pvar_session_free(Call& /*call*/, MPI_T_pvar_session* session) {
  find(*session, Kind::kSession);
  std::erase_if(tools().objects,
                [&](const auto& each) { return each.first == *session || each.second.session == *session; });
  *session = MPI_T_PVAR_SESSION_NULL;
}

void t_pvar_handle_alloc(Call& /*call*/, MPI_T_pvar_session session, int index, MPI_T_pvar_handle* handle,
                         int* count) {
  find(session, Kind::kSession);
  const Variable& variable = at(kMeasures, index);
  make(handle, {Kind::kMeasure, &variable, session,
                variable.its_class == MPI_T_PVAR_CLASS_COUNTER ? variable.read() : 0});
  *count = 1;
}

void t_pvar_handle_free(Call& /*call*/, MPI_T_pvar_session session, MPI_T_pvar_handle* handle) {
  find_measure(session, *handle);
  tools().objects.erase(std::exchange(*handle, MPI_T_PVAR_HANDLE_NULL));
}

void t_pvar_read(Call& /*call*/, MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value) {
  read(find_measure(session, handle), value);
}

void t_pvar_change(Call& /*call*/, MPI_T_pvar_session session, MPI_T_pvar_handle handle, int error,
                   bool takes_all) {
  find(session, Kind::kSession);
  if (takes_all && handle == MPI_T_PVAR_ALL_HANDLES) return;
  find_measure(session, handle);
  fail(error);
}

void t_category_get_num(Call& /*call*/, int* count) { *count = 1; }

void t_category_get_info(Call& /*call*/, int index, char* name, int* name_length, char* text,
                         int* text_length, int* control_count, int* measure_count, int* category_count) {
  expect_category(index);
  give(name, name_length, kCategory);
  give(text, text_length, "The rank's node, memory and turns");
  give(control_count, static_cast<int>(controls().size()));
  give(measure_count, static_cast<int>(kMeasures.size()));
  give(category_count, 0);
}

void t_category_get_index(Call& /*call*/, const char* name, int* index) {
  if (name != kCategory) fail(MPI_T_ERR_INVALID_NAME);
  *index = 0;
}

void t_category_get_cvars(Call& /*call*/, int index, int length, int* indices) {
  list(index, controls().size(), length, indices);
}

void t_category_get_pvars(Call& /*call*/, int index, int length, int* indices) {
  list(index, kMeasures.size(), length, indices);
}

void t_category_get_nothing(Call& /*call*/, int index) { expect_category(index); }

void t_category_get_num_events(Call& /*call*/, int index, int* count) {
  expect_category(index);
  *count = 0;
}

void t_category_changed(Call& /*call*/, int* number) { *number = controls().empty() ? 0 : 1; }

void t_count_nothing(Call& /*call*/, int* count) { *count = 0; }

void t_fail(Call& /*call*/, int error) { fail(error); }

}  // namespace core
}  // namespace bdmpi::calls
