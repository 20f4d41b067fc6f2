# shellcheck shell=bash disable=SC2034
# What the scripts of this folder share. They source it.

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=$PATH:/usr/sbin:/sbin

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 2
}

# In GoogleTest's form, from which ./dev takes the reason. CTest knows the status.
skip() {
  printf '%s: Skipped\n%s\n' "${0##*/}" "$*" >&2
  exit 77
}

# Prints the comment that opens the script.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

# need PROGRAM PACKAGE
need() { command -v "$1" >/dev/null || skip "there is no $1; install the package $2"; }

# Sets the array $command from COMMAND... or --tests BUILD FILTER.
take_command() {
  (($# > 0)) || usage
  command=("$@")
  [[ $1 == --tests ]] || return 0
  (($# == 3)) || usage
  command=("$here/run_tests.sh" "$2" "$3")
}

# Sets $work to a new folder. When the script ends, the process of `supervise` is killed and the folder removed.
make_work_folder() {
  work=$(mktemp -d "${TMPDIR:-/var/tmp}/bdmpi-environment.XXXXXX")
  trap leave EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
}

leave() {
  if [[ -n ${supervised:-} ]]; then
    kill -KILL "$supervised" || true
    wait "$supervised" || true
  fi 2>/dev/null
  rm -rf --one-file-system -- "$work"
}

# Runs a command that cannot outlive the script. It is in the background, or the traps would wait for it.
supervise() {
  local status=0
  setpriv --pdeathsig KILL env --default-signal=INT,QUIT "$@" <&0 &
  supervised=$!
  wait "$supervised" || status=$?
  supervised=
  return "$status"
}
