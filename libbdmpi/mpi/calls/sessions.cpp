// Sessions. All of them, and MPI_Init, share the rank's one runtime.
#include "libbdmpi/mpi/calls/sessions.hpp"

#include <strings.h>

#include <climits>

#include "libbdmpi/mpi/calls/communicators.hpp"
#include "libbdmpi/mpi/calls/environment.hpp"

namespace bdmpi::calls {
namespace {

using mpi::fail;

constexpr std::array<std::string_view, 2> kProcessSets{"mpi://WORLD", "mpi://SELF"};

// Never destroyed, since a program may end a session in an exit handler.
mpi::HandleTable<std::shared_ptr<Comm>, MPI_SESSION_NULL>& sessions() {
  static auto* const table = new mpi::HandleTable<std::shared_ptr<Comm>, MPI_SESSION_NULL>;
  return *table;
}

MPI_Info one_hint(std::string_view key, std::string_view value) {
  Info info;
  info.set(key, value);
  return hand_out(std::move(info));
}

}  // namespace

namespace check {

Comm& session(Call& call, Handle handle) {
  call.comm = sessions().find(handle.value);
  if (call.comm != nullptr) return *call.comm;
  fail(MPI_ERR_SESSION, handle.name,
       handle.value == MPI_SESSION_NULL ? " is MPI_SESSION_NULL" : " is not a session");
}

GroupRef process_set(Call& call, Arg<const char*> name) {
  const mpi::Communicators& all = call.runtime().communicators;
  if (strcasecmp(pointer(call, name), std::string(kProcessSets[0]).c_str()) == 0) return all.world().group;
  if (strcasecmp(name.value, std::string(kProcessSets[1]).c_str()) == 0) return all.self().group;
  fail(MPI_ERR_ARG, name.name, " is '", name.value, "', which is neither mpi://WORLD nor mpi://SELF");
}

}  // namespace check

namespace core {

void session_init(Call& call, const Info& /*hints*/, MPI_Errhandler handler, MPI_Session* made) {
  begin_using_mpi(true);
  Call running(call.name, call.site);
  running.begin();
  try {
    mpi::Runtime& runtime = running.runtime();
    auto session = std::make_shared<Comm>(runtime.store(), runtime.communicators.self().group);
    set_errhandler(session->errhandler, mpi::ObjectKind::kSession,
                   check::errhandler(running, {handler, "errhandler"}));
    *made = session->handle = sessions().add(session);
  } catch (const mpi::Error&) {
    end_using_mpi(running);
    throw;
  }
}

void session_finalize(Call& call, MPI_Session* handle) {
  check::session(call, {*handle, "session"});
  call.comm = nullptr;
  sessions().remove(std::exchange(*handle, MPI_SESSION_NULL));
  end_using_mpi(call);
}

void session_get_info(Call& /*call*/, Comm& /*session*/, MPI_Info* hints) {
  *hints = one_hint("thread_level", "MPI_THREAD_MULTIPLE");
}

void session_get_num_psets(Call& /*call*/, Comm& /*session*/, int* count) { *count = kProcessSets.size(); }

void session_get_nth_pset(Call& /*call*/, Comm& /*session*/, int index, int* length, char* name) {
  if (index < 0 || std::cmp_greater_equal(index, kProcessSets.size())) {
    fail(MPI_ERR_ARG, "n is ", index, ", but there are ", kProcessSets.size(), " process sets");
  }
  if (*length < 0) fail(MPI_ERR_ARG, "pset_len is ", *length, ", which is negative");
  if (*length > 0 && name == nullptr) check::fail_null("pset_name");
  if (*length > 0) name[kProcessSets[index].copy(name, *length - 1)] = '\0';
  *length = static_cast<int>(kProcessSets[index].size()) + 1;
}

void session_get_pset_info(Call& /*call*/, Comm& /*session*/, const GroupRef& set, MPI_Info* hints) {
  *hints = one_hint("mpi_size", std::to_string(set->size()));
}

void group_from_session_pset(Call& call, Comm& /*session*/, const GroupRef& set, MPI_Group* made) {
  *made = hand_out_group(call, set);
}

void comm_create_from_group(Call& call, const GroupRef& group, const char* tag, const Info& /*hints*/,
                            const mpi::Errhandler& handler, MPI_Comm* made) {
  mpi::Errhandler checked;
  set_errhandler(checked, mpi::ObjectKind::kComm, handler);
  comm_create_group(call, call.runtime().communicators.world(), group, tag_for(tag), made);
  if (Comm* comm = call.runtime().communicators.find(*made)) comm->errhandler = checked;
}

}  // namespace core
}  // namespace bdmpi::calls
