#!/bin/sh
# hosts.sh COUNT MBIT COMMAND...: runs the command on host 10.0.0.1, from which MPICH's ssh launcher reaches
# 10.0.0.2 and so on. Each host is a network namespace with a name of its own, whose link to a switch carries
# MBIT megabits a second each way. It needs no root where user namespaces are allowed.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ -n "${HOST_PROCESSES:-}" ]; then # In the place of ssh.
  [ "$1" != -x ] || shift
  process=$(echo "$HOST_PROCESSES" | cut -d ' ' -f "${1##*.}")
  shift
  exec nsenter --target "$process" --net --uts --mount --wd="$PWD" sh -c "$*"
fi
if [ -z "${IN_SWITCH:-}" ]; then
  IN_SWITCH=yes exec unshare --map-root-user --net "$0" "$@"
fi

count=$1
# The burst covers a late timer, which would otherwise lower the rate.
limit="root tbf rate $2mbit burst 30k limit 4m"
shift 2
ip link add name switch up type bridge
processes=
for number in $(seq "$count"); do
  unshare --net --uts --mount tail --pid=$$ -s 1 -f /dev/null >/dev/null 2>&1 &
  process=$!
  processes="$processes${processes:+ }$process"
  until [ "$(cat /proc/$process/comm)" = tail ]; do sleep 0.01; done
  ip link add name "port$number" master switch mtu 9000 up type veth peer name wire mtu 9000 netns $process
  # shellcheck disable=SC2086
  tc qdisc add dev "port$number" $limit
  # UCX finds its devices in sysfs, which shows the namespace of whoever mounted it.
  nsenter --target $process --net --uts --mount sh -ec "
    hostname 10.0.0.$number
    mount -t sysfs sysfs /sys
    ip link set lo up
    ip address add 10.0.0.$number/24 dev wire
    ip link set wire up
    tc qdisc add dev wire $limit"
done
# The switch lasts as long as this process does.
nsenter --target "${processes%% *}" --net --uts --mount --wd="$PWD" env HOST_PROCESSES="$processes" \
  HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC="$(realpath "$0")" UCX_TLS=tcp,self "$@"
