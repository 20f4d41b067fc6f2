// Jobs on a cluster of three nodes, through real ssh and a real Slurm. See environments/cluster.sh.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

// Functions for the scripts. `submit OPTIONS COMMAND` starts a batch job, and `finish` prints its output and
// status.
constexpr const char* kPrelude = R"sh(
  PATH=$1:$PATH programs=$2
  place='echo $BDMPI_RANK $(hostname) $((BDMPI_BUDGET / 50000000))'
  submit() {
    rm -f out status
    printf '#!/bin/bash\n%s\n' "$2" >job.sh
    (sbatch --wait -Q -o out $1 job.sh >/dev/null; echo $? >status) &
  }
  await() { until [ "$(cat out 2>/dev/null | grep -c "$1")" -ge "$2" ] || [ -s status ]; do sleep 0.05; done; }
  finish() { wait; sort out; echo "status $(cat status)"; }
  export place programs
)sh";

class Cluster : public testing::Test {
 protected:
  explicit Cluster(std::string kind) : kind_(std::move(kind)) {}

  void SetUp() override {
    const Result probe = command("true").run();
    if (probe.status == 77) GTEST_SKIP() << probe.err;
  }

  Result run(const std::string& script) const {
    Result result = command(script).run();
    EXPECT_EQ(result.status, 0) << result;
    return result;
  }

 private:
  Command command(const std::string& script) const {
    return Command({source_path("tests/environments/cluster.sh"), kind_, "bash", "-c", kPrelude + script,
                    "bash", tool(""), mpich_program("")})
        .in_folder(folder_.path())
        .timeout(std::chrono::seconds(200));
  }

  std::string kind_;
  TempDir folder_;
};

class Ssh : public Cluster {
 protected:
  Ssh() : Cluster("ssh") {}
};

class Slurm : public Cluster {
 protected:
  Slurm() : Cluster("slurm") {}
};

TEST_F(Ssh, PlacesRanksAsEitherLaunchersFlagsSay) {
  const Result result = run(R"sh(
    hosts() { bdmpiexec "$@" | sort -n | cut -d ' ' -f 2 | xargs; }
    printf 'n3 slots=1\nn1 slots=3 max_slots=8\n' >open
    printf 'n2:2\nn1\n' >hydra
    hosts -hostfile open sh -c "$place"
    hosts -machinefile hydra -np 6 sh -c "$place"
    hosts --host n1,n2,n3 --map-by ppr:2:node -np 3 sh -c "$place"
    hosts -H n2 -n 1 sh -c "$place" : -H n3,n1 -n 2 sh -c "$place"
  )sh");
  EXPECT_THAT(lines(result.out), ElementsAre("n3 n1 n1 n1", "n2 n2 n2 n2 n1 n1", "n1 n1 n2", "n2 n3 n1"));
}

TEST_F(Ssh, RunsAPagedJobWithATraceOnUnequalNodes) {
  const Result result = run(R"sh(
    bdmpiexec -host n1:2,n2:4,n3:1 -mem 80M -stats -trace trace $programs/static_arrays
    bdprof export trace --format sqlite -o trace.db >/dev/null && sqlite3 trace.db 'select group_concat(host) from ranks'
  )sh");
  EXPECT_EQ(result.out, "ok\n0,0,1,1,1,1,2\n");
  EXPECT_GT(stat(result, "paged out"), 20) << result;
}

TEST_F(Ssh, GivesBdgraphTheAnswerOfOneHost) {
  run(R"sh(set -e
    bdgraph gen kron --scale 12 -o graph.txt
    bdgraph run wcc graph.txt -o here.txt
    bdgraph run wcc graph.txt --hosts n1,n2,n3 -o there.txt
    test -s here.txt && cmp here.txt there.txt
  )sh");
}

TEST_F(Ssh, PassesOnASignalAndEndsWhenANodeDies) {
  const Result result = run(R"sh(
    bdmpiexec -hosts n1,n2 -ns 2 $programs/checkpoint handler 15 >out &
    await ready 4; kill $!; wait $!; echo "status $? $(grep -c 'saved 1' out)"; rm out
    bdmpiexec -hosts n1,n2,n3 -ns 1 -link-timeout 5 $programs/checkpoint handler 15 >out &
    await ready 3; crash_node n3; wait $!; echo "status $?"
  )sh");
  EXPECT_THAT(lines(result.out), ElementsAre("status 0 4", "status 1"));
  EXPECT_THAT(result.err, HasSubstr("node 2, with ranks 2 to 2, has been silent"));
}

TEST_F(Slurm, FollowsTheAllocationsTasksAndMemoryOnEachNode) {
  const Result result = run(R"sh(
    places() { salloc -Q $1 bdmpiexec $2 sh -c "$place" | sort | cut -d ' ' -f 2- | xargs; }
    places '-N3 -n4 --mem=300'
    places '-N2 -w n1,n2 --exclusive --mem-per-cpu=150' '-n 3'
    places '-N2 -w n1,n2 --gpus=3 --mem-per-gpu=150' '-ns 1'
  )sh");
  EXPECT_THAT(lines(result.out), ElementsAre("n1 5 n1 5 n2 5 n3 5", "n1 5 n1 5 n2 2", "n1 5 n2 2"));
}

TEST_F(Slurm, GivesAMasterAllOfItsNodesCpus) {
  const Result result = run(R"sh(
    cpus() { salloc -Q -N1 -w n1 $1 bdmpiexec -ns 1 sh -c 'echo $(nproc) $SLURM_CPUS_PER_TASK'; }
    cpus '--ntasks=1'
    cpus '--ntasks=1 --cpus-per-task=2'
    SRUN_CPUS_PER_TASK=1 cpus '--ntasks-per-node=2 --cpus-per-task=1'
  )sh");
  EXPECT_THAT(lines(result.out), ElementsAre("1", "2 2", "2 1"));
}

TEST_F(Slurm, RunsAPagedJobWithATraceAndAGraph) {
  const Result result = run(R"sh(set -e
    submit '-N2 --mem=110' 'bdmpiexec -ns 4 -stats -trace trace $programs/static_arrays'
    wait; cat out >&2; grep -x ok out; bdprof summary trace
    bdgraph gen kron --scale 12 -o graph.txt
    bdgraph run wcc graph.txt -o here.txt
    salloc -Q -N3 bdgraph run wcc graph.txt --hosts n1,n2,n3 -o there.txt
    cmp here.txt there.txt
  )sh");
  EXPECT_THAT(result.out, ContainsRegex("^ok\n.*8 ranks"));
  EXPECT_GT(stat(result, "paged out"), 20) << result;
}

TEST_F(Slurm, SrunStartsTheMastersWithOrWithoutPmi) {
  const Result result = run(R"sh(
    for how in none pmi2; do
      salloc -Q -N3 --mem=300 srun -Q --mpi=$how -N2 -w n2,n3 bdmprun -ns 2 sh -c "$place" | sort | xargs
      srun -Q --mpi=$how -N3 bdmprun -ns 2 $programs/static_arrays
      srun -Q --mpi=$how -N2 bdmprun -ns 2 sh -c 'exit $((BDMPI_RANK == 3 ? 7 : 0))' 2>/dev/null; echo $?
    done
  )sh");
  const Args each{"0 n2 5 1 n2 5 2 n3 5 3 n3 5", "ok", "7"};
  EXPECT_EQ(lines(result.out), each + each);
}

TEST_F(Slurm, LetsRanksSaveAfterScancel) {
  const Result result = run(R"sh(
    submit -N2 'exec bdmpiexec -ns 2 $programs/checkpoint handler 15'
    await ready 4; scancel --me; wait; grep -c 'saved 1' out
  )sh");
  EXPECT_EQ(result.out, "4\n") << result;
}

// Slurm looks at time limits twice a minute, and this signal is due at once.
TEST_F(Slurm, PassesOnTheWarningOfATimeLimit) {
  const Result result =
      run("submit '-N2 --time=2 --signal=B:USR1@120' 'exec bdmpiexec -ns 2 $programs/checkpoint handler " +
          std::to_string(SIGUSR1) + "'; finish");
  EXPECT_EQ(lines(result.out), Args(4, "ready") + Args(4, "saved 1") + Args{"status 0"});
}

TEST_F(Slurm, EndsWhenANodeDies) {
  const Result result = run(R"sh(
    submit -N3 'bdmpiexec -ns 1 -link-timeout 5 $programs/checkpoint handler 15; echo "ended with $?"'
    await ready 3; crash_node n3; await ended 1; cat out; kill %1
  )sh");
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("node 2, with ranks 2 to 2, has been silent"), HasSubstr("ended with 1")));
}

}  // namespace
}  // namespace bdmpi::test
