// Datatypes and files where MPICH is no oracle. The rest is compared with it in mpi_test.cpp.
#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

Result passed(const Args& layout, const std::string& scenario) {
  const TempDir folder;
  Result result = bdmpiexec(layout + Args{program("typed_data"), scenario, folder / "data"}).run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "passed\n");
  EXPECT_THAT(folder.entries(), testing::IsEmpty());
  return result;
}

class TypedData : public testing::TestWithParam<const char*> {};

TEST_P(TypedData, IsRightOnOneNodeAndTwo) {
  passed({"-ns", "3", "-nr", "3"}, GetParam());
  passed({"-np", "2", "-n", "3"}, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Scenarios, TypedData,
                         testing::Values("external32", "bad_input", "handlers_and_environment", "end_of_file",
                                         "own_representation", "concurrent_writes", "large_elements"),
                         [](const auto& test) { return test.param; });

TEST(ScatteredData, NeedsNoSecondCopyAndSurvivesPaging) {
  EXPECT_GT(stat(passed({"-ns", "3", "-mem", "96M", "-stats"}, "large"), "paged out"), 0);
}

// MPICH's C++ library has each kind of callback called through a hook of its own.
constexpr std::string_view kCxxCallbacks = R"(
#include <mpi.h>
#include <stdio.h>
void scale(const void* in, void* inout, int, const MPI::Datatype& type) {
  *(int*)inout += *(const int*)in * type.Get_size();
}
void on_error(MPI::Comm& comm, int* code, ...) { printf("error %d on %d\n", *code, comm.Get_size()); }
int on_copy(const MPI::Comm& comm, int, void*, void* value, void* copy, bool& flag) {
  *(void**)copy = (char*)value + comm.Get_size();
  flag = true;
  return MPI::SUCCESS;
}
int on_delete(MPI::Comm&, int, void* value, void*) { return printf("deleted %ld\n", (long)value) < 0; }
int main() {
  MPI::Init();
  int in = 1, inout = 2;
  MPI::Op op;
  op.Init(scale, true);
  op.Reduce_local(&in, &inout, 1, MPI::INT);
  printf("reduced %d\n", inout);
  MPI::Intracomm comm = MPI::COMM_WORLD.Dup();
  comm.Set_errhandler(MPI::Comm::Create_errhandler(on_error));
  comm.Call_errhandler(MPI::ERR_OTHER);
  comm.Set_attr(MPI::Comm::Create_keyval(on_copy, on_delete, 0), (void*)5);
  comm.Dup().Free();
  comm.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
  try {
    comm.Send(&in, 1, MPI::INT, 9, 0);
  } catch (MPI::Exception& error) {
    printf("threw %d\n", error.Get_error_class());
  }
  MPI::Finalize();
}
)";

TEST(CxxBindings, HaveTheirCallbacksCalled) {
  const TempDir folder;
  const Result built = Command({BDMPI_TEST_MPICH_MPICXX, folder.write("callbacks.cpp", kCxxCallbacks), "-o",
                                folder / "callbacks"})
                           .run();
  ASSERT_EQ(built.status, 0) << built;
  const Result result = bdmpiexec({folder / "callbacks"}).run();
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(result.out, "reduced 6\nerror 15 on 1\ndeleted 6\nthrew 6\n");
}

}  // namespace
}  // namespace bdmpi::test
