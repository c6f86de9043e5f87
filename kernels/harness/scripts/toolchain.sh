# shellcheck shell=sh disable=SC2154,SC2034
# Finds each back end's compiler on a host. Over SSH it is often not on PATH.

# first_program CHOSEN CANDIDATE...: sets $compiler. A compiler that the user chose must be the one.
first_program() {
  if [ -n "$1" ]; then set -- "$1"; else shift; fi
  for compiler; do
    compiler=$(command -v "$compiler") && [ -x "$compiler" ] && return
  done
  problem="tried $*"
  return 1
}

find_cuda() {
  first_program "${NVCC-}" nvcc ${CUDA_HOME:+"$CUDA_HOME/bin/nvcc"} ${CUDA_PATH:+"$CUDA_PATH/bin/nvcc"} \
    /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc && return
  problem="no nvcc ($problem). Install the CUDA toolkit, or give the target a setup line or NVCC in its env."
  return 1
}

find_hip() {
  first_program "${HIPCC-}" hipcc ${ROCM_PATH:+"$ROCM_PATH/bin/hipcc"} /opt/rocm/bin/hipcc /opt/rocm-*/bin/hipcc && return
  problem="no hipcc ($problem). Install ROCm, or give the target a setup line or HIPCC in its env."
  return 1
}

# The driver compiles OpenCL itself; this compiler is for the harness and for references on the CPU.
find_opencl() {
  first_program "${CXX-}" c++ g++ clang++ && return
  problem="no C++ compiler ($problem). Install g++, or give the target CXX in its env."
  return 1
}

find_disassembler() {
  command -v "$toolkit/bin/nvdisasm" || command -v nvdisasm
}

# Spares a machine without the hardware from building a harness to find that out.
has_driver() {
  case $1 in
  cuda) [ -e /dev/nvidiactl ] || [ -e /dev/dxg ] || [ -e /dev/nvmap ] || command -v nvidia-smi >/dev/null ;;
  hip) [ -e /dev/kfd ] || [ -e /dev/dxg ] || [ -n "${HIPCC-}" ] ;;
  opencl) [ -d /etc/OpenCL/vendors ] || [ -d /System/Library/Frameworks ] || [ -n "${OCL_ICD_VENDORS-}${OCL_ICD_FILENAMES-}" ] ;;
  esac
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

# find_toolchain BACKEND SOURCES: SOURCES is the parcel that holds the harness.
find_toolchain() {
  tell backend "$1"
  "find_$1" || { tell no-compiler "$problem" && return 1; }
  version=$("$compiler" --version 2>/dev/null)
  tell compiler "$(printf '%s\n' "$version" | grep -e release -e 'HIP version' || printf '%s\n' "$version" | head -n 1)"
  toolkit=$(readlink -f "$compiler")
  toolkit=${toolkit%/bin/*}
  if [ "$1" = cuda ] && [ ! -e "$toolkit/bin/nvcc.profile" ]; then
    # A wrapper script lies far from the toolkit, which the compiler behind it knows.
    top=$("$compiler" --dryrun -E any.cu 2>&1 | sed -n 's/^#\$ TOP=//p')
    toolkit=${top:-$toolkit}
  fi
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
  if [ "$backend" = opencl ]; then return; fi
  if [ "$toolkit" != /usr ]; then
    export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit/lib64:$toolkit/lib"
  fi
  for cupti in "$toolkit"/extras/CUPTI/lib64/libcupti.so "$toolkit"/lib64/libcupti.so "$toolkit"/lib/libcupti.so "$toolkit"/lib/*/libcupti.so; do
    if [ -e "$cupti" ]; then export GPUCI_CUPTI="${GPUCI_CUPTI-$cupti}"; fi
  done
}

# Writes devices.BACKEND, and leaves a copy for recall_devices.
probe_devices() {
  limit 60 "$cache/$harness/harness" devices >"devices.$backend.log" 2>&1 3>"devices.$backend" &&
    cp "devices.$backend" "copy.$backend" && mv "copy.$backend" "$last_devices"
}

probe_again() {
  probe_devices
  true >"probed.$backend"
}

# list_devices BACKEND [recall]: starting a driver takes a fifth of a second. With `recall`, the last
# answer is given at once and the driver is asked meanwhile; confirm_devices must then follow.
list_devices() {
  if ! has_driver "$1"; then
    tell no-driver
    return
  elif ! { use_toolchain "$1" && cached "$harness"; }; then
    tell no-harness
    return
  fi
  last_devices=$cache/$harness/devices.$({ uname -n && env | grep _VISIBLE_DEVICES=; } | cksum | cut -d ' ' -f 1)
  if [ "${2-}" = recall ] && cp "$last_devices" "recalled.$1" 2>/dev/null && mkfifo "probed.$1"; then
    cat "recalled.$1" >&3
    detach probe_again
  elif probe_devices; then
    cat "devices.$1" >&3
  else
    rm -f "$last_devices"
    tell no-device "$(last_words "devices.$1.log")"
  fi
  cat "$cache/$harness"/ceilings.* >&3 2>/dev/null || true
}

confirm_devices() {
  for recalled in recalled.*; do
    if [ ! -e "$recalled" ]; then continue; fi
    cat "probed.${recalled#*.}"
    if [ "$(cat "$recalled")" != "$(cat "devices.${recalled#*.}")" ]; then tell devices changed; fi
    rm "$recalled" "probed.${recalled#*.}"
  done
}
