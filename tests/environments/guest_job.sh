#!/usr/bin/env bash
# Inside on_debian_kernel.sh's machine: checks the kernel and the cgroup, runs the command, and powers off.
# Serial ports 1 to 3 carry the command's stdout, stderr and status.
set -euo pipefail
declare release limit folder command
# shellcheck source=/dev/null # on_debian_kernel.sh writes it: those four, and the environment.
source /run/job
groups=/sys/fs/cgroup

die() {
  echo "$*" >&2
  exit 2
}

# Runs a command in a cgroup.
inside() (
  echo 0 >"$groups/$1/cgroup.procs"
  shift
  exec "$@"
)

[[ $(uname -r) == "$release" && $release == 6.1.* ]] || die "the kernel is $(uname -r), not Debian's 6.1"
[[ $(stat -fc %T $groups) == cgroup2fs ]] || die "$groups is not cgroup v2"
echo +memory >$groups/cgroup.subtree_control

mkdir $groups/probe
echo 4M >$groups/probe/memory.max
inside probe dd if=/dev/zero of=/dev/null bs=16M count=1 || true
grep -qx 'oom_kill 1' $groups/probe/memory.events || die "memory.max is not enforced"

# A cgroup with processes cannot limit its children, so the tests' own caps go beside the command.
mkdir -p $groups/job/command
echo "$limit" >$groups/job/memory.max
echo +memory >$groups/job/cgroup.subtree_control
export BDMPI_TEST_CGROUP=$groups/job TMPDIR=/run/scratch

for port in 1 2 3; do stty -F /dev/ttyS$port raw 115200; done
mkfifo /run/out /run/err
cat /run/out >/dev/ttyS1 &
cat /run/err >/dev/ttyS2 &
cd "$folder"
status=0
{
  echo "on_debian_kernel.sh: Linux $release; cgroup v2 with memory.max $limit" >&2
  inside job/command "${command[@]}" || status=$?
} </dev/null >/run/out 2>/run/err
echo 1 >$groups/job/cgroup.kill
wait
echo "$status" >/dev/ttyS3
echo o >/proc/sysrq-trigger
sleep infinity
