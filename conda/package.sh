#!/usr/bin/env bash
# The build script of recipe.yaml. rattler-build runs it in a copy of the source.
set -euo pipefail

# An environment holds only one MPI, and masters talk through MPICH. So the package has a copy of its own, and can
# be installed beside either.
mpich=$PREFIX/lib/bdmpi/mpich
mkdir -p "$mpich"/{bin,include,lib} "$PREFIX/share/doc/bdmpi"
cp -P "$PREFIX"/bin/{mpiexec.hydra,hydra_pmi_proxy} "$mpich/bin"
cp -P "$PREFIX"/include/{mpi*.h,*mpi*.mod} "$mpich/include"
cp -P "$PREFIX"/lib/libmpi{,fort}.so* "$mpich/lib"
unpacked=$("$PYTHON" -c 'import json, sys; print(json.load(open(sys.argv[1]))["extracted_package_dir"])' \
  "$PREFIX"/conda-meta/mpich-4*.json)
cp "$unpacked/info/licenses/COPYRIGHT" "$PREFIX/share/doc/bdmpi/LICENSE.mpich"

[[ -f tools/bdprof/viewer/dist/viewer.html ]] || (cd tools/bdprof/viewer && npm ci --include=dev --loglevel=error)

read -ra toolchain <<<"$CMAKE_ARGS"
cmake -B build -G Ninja "${toolchain[@]}" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DBDMPI_MPICH_ROOT="$mpich" -DBDMPI_ARROW_ROOT="$PREFIX" -DBDMPI_BENCHMARKS=OFF -DBDMPI_COMPILE_IN_FMT=ON \
  -DBDMPI_WRAPPED_CC=cc -DBDMPI_WRAPPED_CXX=c++ -DBDMPI_FORTRAN_COMPILER:STRING=gfortran
cmake --build build -j "$CPU_COUNT"
cmake --install build --strip
"$PYTHON" -m pip install --no-build-isolation --no-index --no-deps --config-settings wheel.cmake=false .

# Each file looks for libraries from its own place: among BDMPI's first, and then in the environment.
while IFS= read -r file; do
  [[ -f $file && ! -L $file && $(head -c 4 "$file" | tr -d '\0') == $'\177ELF' ]] || continue
  lib=\$ORIGIN/$(realpath --relative-to="${file%/*}" "$PREFIX/lib")
  case $file in
    "$PREFIX"/bin/* | "$mpich"/*) first=$lib/bdmpi/mpich/lib: ;;
    "$PREFIX"/lib/bdmpi/*) first=\$ORIGIN: ;;
    *) first= ;;
  esac
  patchelf --force-rpath --set-rpath "$first$lib" "$file"
done < <(cat build/install_manifest.txt && echo && find "$mpich" -type f)
