#!/bin/sh
# two_hosts.sh MILLISECONDS CUT COMMAND...: runs the command on host 10.0.0.1, from which MPICH's ssh launcher
# reaches host 10.0.0.2. Each host is a network namespace with a name of its own. The link between them delays
# packets, and is cut once the file CUT exists. It needs no root where user namespaces are allowed.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [ -n "${SECOND_HOST:-}" ]; then # In the place of ssh.
  [ "$1" != -x ] || shift
  shift
  exec nsenter --target "$SECOND_HOST" --net --uts --mount --wd="$PWD" sh -c "$*"
fi
if [ -z "${FIRST_HOST:-}" ]; then
  FIRST_HOST=yes exec unshare --map-root-user --net --uts --mount "$0" "$@"
fi

python3 -B "$(dirname "$0")/wire.py" "$1" "$2" $$ &
wire=$!
shift 2
unshare --net --uts --mount tail --pid=$$ -s 0.1 -f /dev/null >/dev/null &
second=$!
until [ "$(cat /proc/$second/comm)" = tail ] && ip link set wire2 netns $second 2>/dev/null; do
  kill -0 $wire $second
  sleep 0.02
done
for host in 1:$$ 2:$second; do
  number=${host%:*}
  # UCX finds its devices in sysfs, which shows the namespace of whoever mounted it.
  nsenter --target "${host#*:}" --net --uts --mount sh -ec "
    hostname 10.0.0.$number
    mount -t sysfs sysfs /sys
    ip link set lo up
    ip address add 10.0.0.$number/24 dev wire$number
    ip link set wire$number mtu 9000 up"
done
exec env SECOND_HOST=$second HYDRA_LAUNCHER=ssh HYDRA_LAUNCHER_EXEC="$0" UCX_TLS=tcp,self "$@"
