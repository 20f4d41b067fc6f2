// The C++ bindings of Open MPI 4, where they pass functions to the library.
#include <mpi.h>

#include <cstdio>

namespace {

void add_twice(const void* in, void* inout, int count, const MPI::Datatype& type) {
  for (int i = 0; type == MPI::INT && i < count; ++i)
    static_cast<int*>(inout)[i] += 2 * static_cast<const int*>(in)[i];
}

int on_copy(const MPI::Comm& comm, int /*key*/, void* state, void* /*value*/, void* copy, bool& flag) {
  *static_cast<void**>(copy) = state;
  flag = !comm.Is_inter();
  return MPI::SUCCESS;
}

void on_error(MPI::Comm& comm, int* code, ...) { std::printf("handler %d %d\n", comm.Get_size(), *code); }

}  // namespace

int main() {
  MPI::Init();
  MPI::Intracomm& world = MPI::COMM_WORLD;
  MPI::Op op;
  op.Init(add_twice, false);
  int value = world.Get_rank() + 1;
  int result = 0;
  world.Allreduce(&value, &result, 1, MPI::INT, op);

  const int key = MPI::Comm::Create_keyval(on_copy, MPI::Comm::NULL_DELETE_FN, &result);
  world.Set_attr(key, &value);
  int* copied = nullptr;
  const bool found = world.Dup().Get_attr(key, static_cast<void*>(&copied));
  std::printf("result %d %d\n", result, found && copied == &result ? 1 : 0);

  world.Set_errhandler(MPI::Comm::Create_errhandler(on_error));
  world.Bcast(&value, 1, MPI::INT, 9);
  MPI::Finalize();
}
