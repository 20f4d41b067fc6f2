#!/bin/sh
# own_host.sh 127.0.0.N COMMAND...: stands in for rsh, and runs the command here, under the host name
# ip-10-0-40-N. It needs no root where user namespaces are allowed.
set -eu
name=ip-10-0-40-${1##*.}
shift
exec unshare --map-root-user --uts sh -c "hostname $name && $*"
