# shellcheck shell=sh disable=SC2154,SC2034
# OpenCL. cuda.sh says what each function does. The driver compiles kernels; $compiler is for the harness and CPU references.

find_compiler() {
  first_program "${CXX-}" c++ g++ clang++ && return
  problem="no C++ compiler ($problem). Install g++, or give the target CXX in its env."
  return 1
}

compiler_version() { "$compiler" --version; }
find_toolkit() { true; }
has_driver() { [ -d /etc/OpenCL/vendors ] || [ -d /System/Library/Frameworks ] || [ -n "${OCL_ICD_VENDORS-}${OCL_ICD_FILENAMES-}" ]; }
export_libraries() { true; }
compile_harness() { compile_harness_with -Ikhronos devices/opencl*.cpp; }

link_harness() {
  if [ "$(uname)" = Darwin ]; then "$compiler" "$@" -framework OpenCL; else "$compiler" "$@" -l:libOpenCL.so.1 -ldl -lpthread; fi
}

run_compiler() { "$compiler" "$@"; }

preprocess_device() {
  case $1 in
  *.cl) compile -x c -D__OPENCL_VERSION__=120 -D__OPENCL_C_VERSION__=120 -Dcl_khr_fp16 -Dcl_khr_fp64 "$@" -E ;;
  *) compile "$@" -E ;;
  esac
}

compile_object() { compile "$@" -fPIC -fvisibility=hidden; }
link_program() { link_module "$@"; }

make_kernels() {
  "$cache/$harness/harness" build "$device" main.cl "$*" module 3>product || return
  mv module.inputs inputs 2>/dev/null || unlisted
}

# Only NVIDIA's driver shows any code.
make_listing() { make_kernels "$@" && if grep -q '\.entry ' module; then cp module product; else true >product; fi; }
