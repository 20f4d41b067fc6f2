# The conda package, for rattler-build. `./dev conda` builds it.
context:
  version: 0.1.0

package:
  name: bdmpi
  version: ${{ version }}

source:
  path: ..

build:
  script:
    content: bash conda/package.sh
    env:
      BDMPI_JEMALLOC_SOURCE: ${{ env.get("BDMPI_JEMALLOC_SOURCE", default="") }}
  python:
    version_independent: true
  dynamic_linking:
    # rattler-build would put the environment's folder first, and with it another MPI.
    binary_relocation: false

requirements:
  build:
    - gcc_linux-64 14.*
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.17.*
    - cmake >=3.25
    - make
    - ninja
    - nodejs >=18
    - patchelf
  host:
    - cli11
    - elfutils
    - expat
    - fmt
    - libaio
    - libarchive
    - libarrow
    - libboost-headers
    - libhwy
    - libiconv
    - libparquet
    - libsqlite
    - mpich 4.*
    - nlohmann_json
    - pip
    - python 3.11.*
    - scikit-build-core
    - spdlog >=1.12  # Older builds have a copy of fmt inside.
    - tsl_robin_map
    - xxhash
    - zlib
    - zstd
  ignore_run_exports:
    # fmt and spdlog are compiled in. Their narrow pins would hold back the users' own programs.
    from_package: [fmt, mpich, python, spdlog]
  run:
    - python >=3.10
    - pyarrow-core >=18
    - tqdm
    - bash
    # For the copy of MPICH.
    - ${{ pin_compatible("libfabric1") }}
    - ${{ pin_compatible("libgfortran5") }}
    - ${{ pin_compatible("libhwloc") }}
    - ${{ pin_compatible("ucx") }}

tests:
  - script:
      - timeout 60 bdmpiexec -np 2 -ns 2 true
      - bdgraph gen kron --scale 12 -o graph.parquet
      - python -c "import bdgraph; assert bdgraph.open('graph.parquet').wcc().num_rows > 0"

about:
  summary: Runs MPI programs on data far larger than memory
  license: Apache-2.0 AND BSD-2-Clause AND LicenseRef-MPICH
  license_file: LICENSE
