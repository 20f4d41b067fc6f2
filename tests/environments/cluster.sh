#!/bin/bash
# cluster.sh ssh|slurm COMMAND...: runs the command on the login host of a cluster of three nodes, n1 to n3, each
# with a real sshd or slurmd. n1 has two CPUs and the others one. Every host has namespaces of its own for the
# network, its name and its processes, so nothing is left when this ends. They share the files.
#
# The command may run `crash_node NAME`. The status is 77 if no cluster can be made here, and 99 if the command
# succeeds but leaves a process of BDMPI's on some host.
# shellcheck disable=SC2317 # Its functions are called by name, or by the command.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
kind=$1
shift
nodes=(n1 n2 n3)

if [[ -z ${CLUSTER:-} ]]; then
  server=$([[ $kind == ssh ]] && echo sshd || echo slurmd)
  if ! command -v "$server" >/dev/null || (($(id -u) != 0 || $(nproc) < 2)) || ! unshare --net --pid --fork true; then
    echo "a cluster needs root, two CPUs, namespaces and $server" >&2
    exit 77
  fi
  CLUSTER=/run/cluster exec unshare --net --uts --mount --pid --fork --kill-child --mount-proc "$0" "$kind" "$@"
fi

eventually() {
  local tries
  for ((tries = 0; tries < 1200; ++tries)); do
    "$@" 2>/dev/null && return
    sleep 0.05
  done
  echo "cluster.sh: gave up waiting for: $*" >&2
  tail -n 20 "$CLUSTER"/*.log >&2
  exit 1
}

# The new sysfs shows UCX this host's devices, and has no cgroups for Slurm to change.
name_host() {
  hostname "$1"
  mount -t sysfs sysfs /sys
  ip link set lo up
}

configure_ssh() {
  mkdir /run/sshd "$CLUSTER/etc-ssh"
  ssh-keygen -q -t ed25519 -N '' -f "$CLUSTER/key"
  printf '%s\n' "HostKey $CLUSTER/key" "AuthorizedKeysFile $CLUSTER/key.pub" 'StrictModes no' 'UsePAM yes' \
    'PidFile none' >"$CLUSTER/etc-ssh/sshd_config"
  echo "* $(<"$CLUSTER/key.pub")" >"$CLUSTER/etc-ssh/ssh_known_hosts"
  printf '%s\n' "IdentityFile $CLUSTER/key" 'BatchMode yes' 'UpdateHostKeys no' >"$CLUSTER/etc-ssh/ssh_config"
  mount --bind "$CLUSTER/etc-ssh" /etc/ssh
}

configure_slurm() {
  export SLURM_CONF=$CLUSTER/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=400
GresTypes=gpu
MpiDefault=none
MailProg=/bin/true
KillWait=20
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool-%n
SlurmdPidFile=$CLUSTER/%n.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
NodeName=n1 CPUs=2 Sockets=1 CoresPerSocket=2 RealMemory=2000 Gres=gpu:2
NodeName=n[2-3] CPUs=1 RealMemory=2000 Gres=gpu:1
PartitionName=all Nodes=n[1-3] Default=YES
END
  printf '%s\n' 'NodeName=n1 Name=gpu File=/run/gpu[0-1]' 'NodeName=n[2-3] Name=gpu File=/run/gpu0' >"$CLUSTER/gres.conf"
  mknod /run/gpu0 c 1 3
  mknod /run/gpu1 c 1 5
  echo CgroupPlugin=cgroup/v1 >"$CLUSTER/cgroup.conf"
}

# The first process of a node, which also reaps the orphans there.
serve() {
  name_host "$1"
  eventually ip address add "10.0.0.$2/24" dev "$1"
  ip link set "$1" up
  if [[ $3 == ssh ]]; then "$(command -v sshd)" -D -e; else slurmd -D; fi &
  wait
}

has_child() { pgrep --parent "$1" >"$CLUSTER/$2.first"; }
all_idle() { [[ $(sinfo -h -t idle -o %D) == "${#nodes[@]}" && -z $(sinfo -h -d -o %N) ]]; }
has_nothing_of_ours() { ! grep -shE 'bdmp|hydra|signal-witness' /proc/[0-9]*/comm | grep . >"$CLUSTER/left"; }

name_host login
mount -t tmpfs tmpfs /run
mkdir -p "$CLUSTER/bin"
printf '%s\n' '127.0.0.1 localhost' '10.0.0.100 login' 10.0.0.{1\ n1,2\ n2,3\ n3} >"$CLUSTER/hosts"
mount --bind "$CLUSTER/hosts" /etc/hosts
ip link add switch type bridge
ip address add 10.0.0.100/24 dev switch
ip link set switch up
"configure_$kind"
[[ $kind != slurm ]] || slurmctld -D &>"$CLUSTER/login.log" &

export -f eventually name_host serve
for name in "${nodes[@]}"; do
  unshare --net --uts --mount --pid --fork --mount-proc bash -euc 'serve "$@"' - "$name" "${name#n}" "$kind" \
    &>"$CLUSTER/$name.log" </dev/null &
  eventually has_child $! "$name"
  ip link add "to-$name" master switch up type veth peer name "$name" netns "$(<"$CLUSTER/$name.first")"
done
export -nf eventually name_host serve
disown -a

# As when the power fails, the other hosts are told nothing.
cat >"$CLUSTER/bin/crash_node" <<'END'
#!/bin/sh
ip link set "to-$1" down
kill -KILL "$(cat "$CLUSTER/$1.first")"
END
chmod +x "$CLUSTER/bin/crash_node"

if [[ $kind == ssh ]]; then
  for name in "${nodes[@]}"; do eventually ssh -n "$name" true; done
else
  eventually all_idle
fi
# UCX would take hosts with one kernel for one host, and try to share memory between them.
PATH=$CLUSTER/bin:$PATH UCX_TLS=tcp,self "$@"

for _ in {1..200}; do
  has_nothing_of_ours && exit
  sleep 0.05
done
echo "left behind: $(<"$CLUSTER/left")" >&2
exit 99
