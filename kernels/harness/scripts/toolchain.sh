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
    printf '%s\n' "$compiler" "$version" "${NVCC_PREPEND_FLAGS-}" "${NVCC_APPEND_FLAGS-}" "${NVCC_CCBIN-}" \
      "${HIPCC_COMPILE_FLAGS_APPEND-}" "${CPATH-}" "${CPLUS_INCLUDE_PATH-}"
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

list_devices() {
  if ! has_driver "$1"; then
    tell no-driver
  elif ! { use_toolchain "$1" && cached "$harness"; }; then
    tell no-harness
  elif ! limit 60 "$cache/$harness/harness" devices >devices.log 2>&1; then
    tell no-device "$(last_words devices.log)"
  else
    cat "$cache/$harness"/ceilings.* >&3 2>/dev/null || true
  fi
}
