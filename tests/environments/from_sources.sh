#!/usr/bin/env bash
# Builds BDMPI as someone without a checkout would, and tries the result. It takes about ten minutes.
set -euo pipefail

usage() {
  cat >&2 <<'END'
usage: from_sources.sh archive FILE.tar.gz     build and install the archive of ./dev package
       from_sources.sh git URL PYTHON          pip install git+URL, for a Python with scikit-build-core and pyarrow
END
  exit 2
}

try_archive() {
  tar -xf "$1" --strip-components=1 --one-top-level=source
  cmake -S source -B build -G Ninja
  cmake --build build
  cmake --install build --prefix prefix
  cp source/examples/ring.c .
  rm -rf source build
  prefix/bin/bdmpicc -o ring ring.c
  prefix/bin/bdmpiexec -np 2 -ns 3 -trace trace ./ring
  prefix/bin/bdprof report trace -o report.html
  printf '1 2\n3 4\n' >graph.txt
  prefix/bin/bdgraph run wcc graph.txt -o components.txt
  printf '1 1\n2 1\n3 3\n4 3\n' | cmp - components.txt
}

try_git() {
  "$2" -m pip install --no-build-isolation --no-index --no-deps --target site "git+$1"
  env -u BDGRAPH PATH= PYTHONPATH=site "$2" - <<'END'
import bdgraph
hops = bdgraph.open({"a": [1, 2], "b": [2, 3]}, ranks=2).bfs(1)["hops"].to_pylist()
assert hops == [0, 1, 2], hops
END
}

case ${1:-}:$# in
  archive:2) job=(try_archive "$(realpath -- "$2")") ;;
  git:3) job=(try_git "$2" "$(realpath --no-symlinks -- "$(type -P "$3")")") ;;
  *) usage ;;
esac
folder=$(mktemp -d "${TMPDIR:-/var/tmp}/bdmpi-sources.XXXXXX")
trap 'rm -rf -- "$folder"' EXIT
cd "$folder"
"${job[@]}"
echo "passed"
