# shellcheck shell=sh disable=SC2154,SC2034
# Finds a back end's compiler and devices on a host, with the functions of its script in backends/.

# first_program CHOSEN CANDIDATE...: sets $compiler. A compiler that the user chose must be the one.
first_program() {
  if [ -n "$1" ]; then set -- "$1"; else shift; fi
  for compiler; do
    compiler=$(command -v "$compiler") && [ -x "$compiler" ] && return
  done
  problem="tried $*"
  return 1
}

# version_led_by PATTERN: the compiler's own words, with the line that names its version first.
version_led_by() {
  words=$("$compiler" --version)
  printf '%s\n' "$words" | grep -e "$1"
  printf '%s\n' "$words"
}

find_disassembler() {
  command -v "$toolkit/bin/nvdisasm" || command -v nvdisasm
}

# Those that compilers, linkers and OpenCL drivers take flags and folders from.
compiler_variables() {
  for variable in CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH COMPILER_PATH GCC_EXEC_PREFIX \
    CCC_OVERRIDE_OPTIONS SDKROOT NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN CUDAFE_FLAGS PTXAS_FLAGS INCLUDES \
    SYSTEM_INCLUDES LIBRARIES HIPCC_COMPILE_FLAGS_APPEND HIPCC_LINK_FLAGS_APPEND HIP_PLATFORM HIP_PATH HIP_CLANG_PATH \
    HIP_DEVICE_LIB_PATH DEVICE_LIB_PATH ROCM_PATH POCL_EXTRA_BUILD_FLAGS POCL_LLVM_CPU_NAME POCL_KERNELLIB_NAME \
    AMD_OCL_BUILD_OPTIONS AMD_OCL_BUILD_OPTIONS_APPEND AMD_OCL_LINK_OPTIONS AMD_OCL_LINK_OPTIONS_APPEND; do
    eval "printf '%s\\n' \"\${$variable-}\""
  done
}

# find_toolchain BACKEND SOURCES: SOURCES is the bundle that holds the harness.
find_toolchain() {
  # shellcheck source=/dev/null
  . "$job/backends/$1.sh"
  find_compiler || { send_message no-compiler "$problem" && return 1; }
  version=$(compiler_version 2>/dev/null)
  send_message compiler "$(printf '%s\n' "$version" | head -n 1)"
  toolkit=$(readlink -f "$compiler")
  toolkit=${toolkit%/bin/*}
  find_toolkit
  # All that can change what a compiler produces from the same text.
  toolchain=$({
    printf '%s\n' "$compiler" "$version"
    compiler_variables
    command -v gcc
    find_disassembler
    uname -m
    c++ --version
    cat /etc/os-release
  } 2>/dev/null | cksum | cut -d ' ' -f 1)
  printf '%s\n' "$compiler" "$toolkit" "$toolchain" "$2" >"toolchain.$1"
}

# use_toolchain BACKEND: brings back what find_toolchain found.
use_toolchain() {
  backend=$1
  { IFS= read -r compiler && IFS= read -r toolkit && read -r toolchain && read -r harness_sources; } <"$job/toolchain.$1"
  harness=harness-$backend-${harness_sources#*-}-$toolchain
  # shellcheck source=/dev/null
  . "$job/backends/$1.sh"
  export_libraries
}

export_toolkit_libraries() {
  if [ "$toolkit" != /usr ]; then export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit/lib64:$toolkit/lib"; fi
}

# list_devices BACKEND: also sends the ceilings that were measured on them.
list_devices() {
  use_toolchain "$1"
  if ! has_driver; then
    send_message no-driver
  elif ! cached "$harness"; then
    send_message no-harness
  elif limit 60 "$cache/$harness/harness" devices >devices.log 2>&1 3>devices.found; then
    cat devices.found "$cache/$harness"/ceilings.* >&3 2>/dev/null || true
  else
    send_message no-device "$(last_words devices.log)"
  fi
}
