# shellcheck shell=sh disable=SC2154,SC2034
# Python. cuda.sh says what each function does. $compiler is the interpreter, and the harness is a library that it loads.
# That takes only a C++ compiler: the frameworks' own packages have the headers and the run-time compiler for the GPU.

find_compiler() {
  if ! first_program "${PYTHON-}" python3 python; then
    problem="no Python ($problem). Install it, or give the target a setup line or PYTHON in its env."
    return 1
  fi
  "$compiler" "$job/backends/python_survey.py" >python.survey 2>python.problem && return
  problem="$compiler does not work: $(last_words python.problem)Give the target PYTHON in its env, naming Python 3.9 or later."
  return 1
}

compiler_version() { cat python.survey && "${CXX:-c++}" --version; }
find_toolkit() { true; }
has_driver() { true; }
export_libraries() { export GPUCI_PYTHON="$compiler"; }

compile_harness() {
  cp "$job/python.survey" survey
  layer=devices/no_gpu.cpp flags='-fPIC -fvisibility=hidden' count=0
  while read -r key value; do
    case $key.$value in
    api.cuda) layer='devices/stream_device.cpp devices/cuda.cpp devices/cuda_hopper.cpp devices/cupti.cpp devices/activities.cpp' ;;
    api.hip) layer='devices/stream_device.cpp devices/hip.cpp' flags="$flags -DGPUCI_HIP -D__HIP_PLATFORM_AMD__" ;;
    headers.*) ln -s "$value" "headers$((count += 1))" && flags="$flags -Iheaders$count" ;;
    esac
  done <survey
  compiler=${CXX:-c++}
  # shellcheck disable=SC2086 # several files
  compile_harness_with "$flags" $layer devices/cpu.cpp python/*.cpp
}

# The interpreter may have loaded an older C++ library than the compiler's. The GPU's API is the one that it loads, too.
link_harness() {
  set -- -shared objects/*.o -o harness.so -ldl -lpthread
  "$compiler" "$@" -static-libstdc++ -Wl,--exclude-libs,ALL || "$compiler" "$@" || return
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nexec "$GPUCI_PYTHON" "${0%%/*}/python/main.py" "$@"\n' >harness && chmod +x harness
}

# These build a check's C++ reference.
run_compiler() { "${CXX:-c++}" "$@"; }
preprocess_device() { compile "$@" -E; }
compile_object() { compile "$@" -fPIC -fvisibility=hidden; }
link_program() { link_module "$@"; }

# Only for the harness's own kernels.
make_kernels() { "$cache/$harness/harness" compile "$arch" main.cpp module && true >inputs && true >product; }
make_listing() { true >inputs && true >product; }
