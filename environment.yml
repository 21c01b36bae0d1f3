# Everything that CS344 Lab needs, from conda-forge and without root: ./cs344 setup --conda
name: cs344
channels:
  - conda-forge
  - nodefaults
dependencies:
  # CUDA 12 runs on older drivers than 13, and still supports the P100 and V100.
  - cuda-version=12.6
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cccl
  - cuda-sanitizer-api
  # The newest compilers that this nvcc accepts.
  - gcc=13
  - gxx=13
  - binutils
  - cmake
  - ninja
  - pkg-config
  - glib
  - jansson
  - elfutils
  - libedit
  # The pkg-config files of GLib, elfutils and libarchive ask for these.
  - expat
  - xz
  - zlib
  - zstd
  # For pictures (cs344 run).
  - libopencv=4.*=headless*
  # For cs344 class and cs344 export.
  - libarchive
  - bubblewrap
  # For ./cs344 test.
  - cmocka
  - jq
