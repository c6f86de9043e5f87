# shellcheck shell=sh disable=SC2154,SC2034
# HIP, through hipcc or the clang behind it. cuda.sh says what each function does.

find_compiler() {
  first_program "${HIPCC-}" hipcc ${ROCM_PATH:+"$ROCM_PATH/bin/hipcc"} /opt/rocm/bin/hipcc /opt/rocm-*/bin/hipcc \
    amdclang++ /opt/rocm/bin/amdclang++ && return
  problem="no hipcc ($problem). Install ROCm, or give the target a setup line or HIPCC in its env."
  return 1
}

compiler_version() { version_led_by 'HIP version'; }

find_toolkit() {
  for top in "$toolkit" "${toolkit%/lib/llvm}" "${toolkit%/llvm}" "${ROCM_PATH:-/opt/rocm}" /usr; do
    if [ -e "$top/include/hip/hip_runtime_api.h" ]; then toolkit=$top && return; fi
  done
}

has_driver() { [ -e /dev/kfd ] || [ -e /dev/dxg ] || [ -n "${HIPCC-}" ]; }
export_libraries() { export_toolkit_libraries; }

# Since ROCm 6.1, only HIP sources are told where the headers are. Naming /usr/include would break the C++ library's own.
compile_harness() {
  if [ "$toolkit" != /usr ]; then ln -s "$toolkit" rocm; fi
  compile_harness_with '-DGPUCI_HIP -x c++ -D__HIP_PLATFORM_AMD__ -Irocm/include' devices/stream_device.cpp devices/hip.cpp
}

link_harness() { "$compiler" "$@" --hip-link -ldl -lpthread; }
run_compiler() { "$compiler" "$@" "--offload-arch=$arch"; }
preprocess_device() { compile "$@" --cuda-device-only -E; }
compile_object() { compile "$@" -fPIC -fvisibility=hidden -Rpass-analysis=kernel-resource-usage; }
link_program() { link_module "$@" --hip-link; }

make_kernels() {
  compile "$@" -c --cuda-device-only --no-gpu-bundle-output -Rpass-analysis=kernel-resource-usage main.hip -o module &&
    list_device_headers main.hip "$@" && ln -s module product
}

make_listing() { compile "$@" --cuda-device-only -S main.hip -o product && list_device_headers main.hip "$@"; }
