# shellcheck shell=sh disable=SC2154,SC2034
# HIP. cuda.sh says what each function does.

find_compiler() {
  first_program "${HIPCC-}" hipcc ${ROCM_PATH:+"$ROCM_PATH/bin/hipcc"} /opt/rocm/bin/hipcc /opt/rocm-*/bin/hipcc && return
  problem="no hipcc ($problem). Install ROCm, or give the target a setup line or HIPCC in its env."
  return 1
}

find_toolkit() { true; }
has_driver() { [ -e /dev/kfd ] || [ -e /dev/dxg ] || [ -n "${HIPCC-}" ]; }
export_libraries() { export_toolkit_libraries; }
compile_harness() { compile_harness_with '-DGPUCI_HIP -x c++ -D__HIP_PLATFORM_AMD__' devices/stream_device.cpp devices/hip.cpp; }
link_harness() { "$compiler" "$@" -ldl -lpthread; }
run_compiler() { "$compiler" "$@" "--offload-arch=$arch"; }
preprocess_device() { compile "$@" --cuda-device-only -E; }
compile_object() { compile "$@" -fPIC -fvisibility=hidden -Rpass-analysis=kernel-resource-usage; }
link_program() { link_module "$@"; }

make_kernels() {
  compile "$@" --genco --no-gpu-bundle-output -Rpass-analysis=kernel-resource-usage -MD -MF main.d main.hip -o module &&
    list_dependencies main.d && ln -s module product
}

make_listing() { compile "$@" --cuda-device-only -S -MD -MF main.d main.hip -o product && list_dependencies main.d; }
