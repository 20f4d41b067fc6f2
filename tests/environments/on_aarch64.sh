#!/usr/bin/env bash
# usage: on_aarch64.sh FOLDER [CMAKE_ARGUMENT...]
# Builds BDMPI for aarch64 in FOLDER, and runs the unit tests under qemu. It needs Debian's g++-aarch64-linux-gnu,
# qemu-user and mmdebstrap, and unpacks the arm64 libraries in FOLDER without installing them.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(realpath -m -- "${1:?usage: on_aarch64.sh FOLDER [CMAKE_ARGUMENT...]}")
root=$folder/root

if [[ ! -e $root/.unpacked ]]; then
  libraries=$(sed -n '/^build_packages=(/,/)/p' "$source/dev" | grep -oE '[a-z0-9_-]+-dev' | paste -sd ,)
  mkdir -p "$folder"
  mmdebstrap --variant=extract --arch=arm64 --include="libstdc++-12-dev,libgmock-dev,liburing-dev,mpich,$libraries" \
    bookworm "$root"
  # A link to an absolute path would lead to this machine's file.
  find "$root" -type l -lname '/*' -printf '%l\0%p\0' | while IFS= read -rd '' target && IFS= read -rd '' link; do
    ln -sfn "$root$target" "$link"
  done
  touch "$root/.unpacked"
fi

cmake -S "$source" -B "$folder/build" --preset dev --toolchain "$source/cmake/aarch64.cmake" -DCMAKE_SYSROOT="$root" \
  -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER "${@:2}"
cmake --build "$folder/build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target bdmpiexec bdgraph_command bdprof unit_tests
# qemu drops most calls of madvise, whose effect these two measure.
qemu-aarch64 -L "$root" "$folder/build/tests/unit_tests" \
  --gtest_filter='-MessageStore.IdleSlavesKeepLittleSharedMemory:StoreUnder.ProcessesExchange*/TinyCache'
