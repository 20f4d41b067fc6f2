#include "libbdmpi/mpi/error.hpp"

#include <array>
#include <map>
#include <mutex>

#include "libbdmpi/mpi/later_names.hpp"

namespace bdmpi::mpi {
namespace {

// A code is its class with a serial number above it.
constexpr int kClassBits = 8;
constexpr int kLastSerial = MPI_ERR_LASTCODE >> kClassBits;

// Later releases of MPICH have more classes than its installed header, and keep each in seven bits.
constexpr int kLastClass = 127;

struct KnownErrors {
  struct Entry {
    int code = 0;
    std::string text;
  };
  Entry& entry(int serial) { return entries[static_cast<size_t>(serial) % entries.size()]; }

  std::mutex mutex;
  int last_serial = 0;
  std::array<Entry, 128> entries;

  struct Added {
    int error_class;
    std::string text;
    int codes = 0;  // Of a class.
  };
  Added* find_added(int code) {
    const auto found = added.find(code);
    return found == added.end() ? nullptr : &found->second;
  }
  Added& expect_added(int code, const char* name) {
    Added* found = find_added(code);
    if (found == nullptr) fail(MPI_ERR_ARG, name, " is ", code, ", which the program has not added");
    return *found;
  }
  int last_added() const { return added.empty() ? MPI_ERR_LASTCODE : added.rbegin()->first; }

  std::map<int, Added> added;
};

// Never destroyed: a program may call MPI from its own exit handlers.
KnownErrors& known_errors() {
  static auto* const errors = new KnownErrors;
  return *errors;
}

struct ClassString {
  int error_class;
  const char* text;
};

constexpr auto kClassStrings = std::to_array<ClassString>({
    {MPI_SUCCESS, "No MPI error"},
    {MPI_ERR_BUFFER, "Invalid buffer pointer"},
    {MPI_ERR_COUNT, "Invalid count"},
    {MPI_ERR_TYPE, "Invalid datatype"},
    {MPI_ERR_TAG, "Invalid tag"},
    {MPI_ERR_COMM, "Invalid communicator"},
    {MPI_ERR_RANK, "Invalid rank"},
    {MPI_ERR_ROOT, "Invalid root"},
    {MPI_ERR_GROUP, "Invalid group"},
    {MPI_ERR_OP, "Invalid operation"},
    {MPI_ERR_TOPOLOGY, "Invalid topology"},
    {MPI_ERR_DIMS, "Invalid dimensions"},
    {MPI_ERR_ARG, "Invalid argument"},
    {MPI_ERR_UNKNOWN, "Unknown error"},
    {MPI_ERR_TRUNCATE, "Message truncated"},
    {MPI_ERR_OTHER, "Other MPI error"},
    {MPI_ERR_INTERN, "Internal error"},
    {MPI_ERR_IN_STATUS, "Error in a status"},
    {MPI_ERR_PENDING, "Request still pending"},
    {MPI_ERR_REQUEST, "Invalid request"},
    {MPI_ERR_ACCESS, "Access denied"},
    {MPI_ERR_AMODE, "Invalid file access mode"},
    {MPI_ERR_BAD_FILE, "Invalid file name"},
    {MPI_ERR_CONVERSION, "Data conversion failed"},
    {MPI_ERR_DUP_DATAREP, "Data representation already defined"},
    {MPI_ERR_FILE_EXISTS, "File exists"},
    {MPI_ERR_FILE_IN_USE, "File in use"},
    {MPI_ERR_FILE, "Invalid file handle"},
    {MPI_ERR_INFO, "Invalid info object"},
    {MPI_ERR_INFO_KEY, "Invalid info key"},
    {MPI_ERR_INFO_VALUE, "Invalid info value"},
    {MPI_ERR_INFO_NOKEY, "Info key not set"},
    {MPI_ERR_IO, "I/O error"},
    {MPI_ERR_NAME, "Service name not published"},
    {MPI_ERR_NO_MEM, "Out of memory"},
    {MPI_ERR_NOT_SAME, "Arguments differ between ranks"},
    {MPI_ERR_NO_SPACE, "Out of disk space"},
    {MPI_ERR_NO_SUCH_FILE, "No such file"},
    {MPI_ERR_PORT, "Invalid port"},
    {MPI_ERR_QUOTA, "Quota exceeded"},
    {MPI_ERR_READ_ONLY, "Read-only file"},
    {MPI_ERR_SERVICE, "Invalid service name"},
    {MPI_ERR_SPAWN, "Spawn failed"},
    {MPI_ERR_UNSUPPORTED_DATAREP, "Unsupported data representation"},
    {MPI_ERR_UNSUPPORTED_OPERATION, "Unsupported operation"},
    {MPI_ERR_WIN, "Invalid window"},
    {MPI_ERR_BASE, "Invalid base address"},
    {MPI_ERR_LOCKTYPE, "Invalid lock type"},
    {MPI_ERR_KEYVAL, "Invalid attribute key"},
    {MPI_ERR_RMA_CONFLICT, "Conflicting accesses to a window"},
    {MPI_ERR_RMA_SYNC, "Window not synchronised"},
    {MPI_ERR_SIZE, "Invalid size"},
    {MPI_ERR_DISP, "Invalid displacement"},
    {MPI_ERR_ASSERT, "Invalid assertion"},
    {MPI_ERR_RMA_RANGE, "Access outside the window"},
    {MPI_ERR_RMA_ATTACH, "Memory cannot be attached"},
    {MPI_ERR_RMA_SHARED, "Memory cannot be shared"},
    {MPI_ERR_RMA_FLAVOR, "Wrong kind of window"},
    {MPI_ERR_SESSION, "Invalid session"},
    {MPI_ERR_PROC_ABORTED, "A peer has aborted"},
    {MPI_ERR_VALUE_TOO_LARGE, "Value too large"},
    {kErrErrhandler, "Invalid error handler"},
    {kErrAbi, "ABI is fixed already"},
    {MPI_T_ERR_NOT_INITIALIZED, "MPI_T has not been started"},
    {MPI_T_ERR_INVALID, "Invalid argument to MPI_T"},
    {MPI_T_ERR_INVALID_INDEX, "Invalid index to MPI_T"},
    {MPI_T_ERR_INVALID_HANDLE, "Invalid handle to MPI_T"},
    {MPI_T_ERR_INVALID_SESSION, "Invalid session of MPI_T"},
    {MPI_T_ERR_INVALID_NAME, "Invalid name to MPI_T"},
    {MPI_T_ERR_CVAR_SET_NEVER, "Control variable is constant"},
    {MPI_T_ERR_PVAR_NO_STARTSTOP, "Performance variable is always running"},
    {MPI_T_ERR_PVAR_NO_WRITE, "Performance variable is read-only"},
});

std::string string_of_class(int error_class) {
  for (const ClassString& entry : kClassStrings) {
    if (entry.error_class == error_class) return entry.text;
  }
  return text("Error of class ", error_class);
}

}  // namespace

int make_error_code(std::string_view call, const Error& error) {
  if (error.error_class() >= MPI_ERR_LASTCODE) return error.error_class();
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  errors.last_serial = errors.last_serial % kLastSerial + 1;
  const int code = errors.last_serial << kClassBits | error.error_class();
  errors.entry(errors.last_serial) = {
      code, text(string_of_class(error.error_class()), " in ", call, ": ", error.what())};
  return code;
}

int class_of_code(int code) {
  if (code > MPI_ERR_LASTCODE) {
    const std::lock_guard lock(known_errors().mutex);
    const KnownErrors::Added* added = known_errors().find_added(code);
    return added == nullptr ? -1 : added->error_class;
  }
  if (code == MPI_ERR_LASTCODE) return code;
  const int error_class = code & ((1 << kClassBits) - 1);
  return code < 0 || error_class > kLastClass ? -1 : error_class;
}

std::string string_of_code(int code) {
  const int error_class = class_of_code(code);
  if (error_class < 0) return text("Unknown error code ", code);
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  if (const KnownErrors::Added* added = errors.find_added(code)) return added->text;
  const KnownErrors::Entry& entry = errors.entry(code >> kClassBits);
  return code != error_class && entry.code == code ? entry.text : string_of_class(error_class);
}

int add_error_class() {
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  const int code = errors.last_added() + 1;
  errors.added[code].error_class = code;
  return code;
}

int add_error_code(int error_class) {
  if (error_class <= MPI_SUCCESS || class_of_code(error_class) != error_class) {
    fail(MPI_ERR_ARG, "errorclass is ", error_class, ", which is not an error class");
  }
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  if (KnownErrors::Added* its_class = errors.find_added(error_class)) ++its_class->codes;
  const int code = errors.last_added() + 1;
  errors.added[code].error_class = error_class;
  return code;
}

void set_error_string(int code, std::string_view text) {
  const std::lock_guard lock(known_errors().mutex);
  known_errors().expect_added(code, "errorcode").text = text;
}

void remove_error_class(int error_class) {
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  const KnownErrors::Added& added = errors.expect_added(error_class, "errorclass");
  if (added.error_class != error_class) fail(MPI_ERR_ARG, "errorclass is a code, not a class");
  if (added.codes != 0) fail(MPI_ERR_ARG, "errorclass still has ", added.codes, " codes");
  errors.added.erase(error_class);
}

void remove_error_code(int code) {
  KnownErrors& errors = known_errors();
  const std::lock_guard lock(errors.mutex);
  const int error_class = errors.expect_added(code, "errorcode").error_class;
  if (error_class == code) fail(MPI_ERR_ARG, "errorcode is a class, not a code");
  if (KnownErrors::Added* its_class = errors.find_added(error_class)) --its_class->codes;
  errors.added.erase(code);
}

int last_used_code() {
  const std::lock_guard lock(known_errors().mutex);
  return known_errors().last_added();
}

}  // namespace bdmpi::mpi
