# shellcheck shell=sh disable=SC2154,SC2034
# CUDA. Every script in this folder defines the same functions, and the application does not build if one lacks any.

# Sets $compiler, or fails and sets $problem.
find_compiler() {
  first_program "${NVCC-}" nvcc ${CUDA_HOME:+"$CUDA_HOME/bin/nvcc"} ${CUDA_PATH:+"$CUDA_PATH/bin/nvcc"} \
    /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc && return
  problem="no nvcc ($problem). Install the CUDA toolkit, or give the target a setup line or NVCC in its env."
  return 1
}

# Its first line is shown. A change in any builds everything anew.
compiler_version() { version_led_by release; }

# Corrects $toolkit, which starts as the folder above the compiler's. Here the compiler may be a wrapper script.
find_toolkit() {
  if [ -e "$toolkit/bin/nvcc.profile" ]; then return; fi
  top=$("$compiler" --dryrun -E any.cu 2>&1 | sed -n 's/^#\$ TOP=//p')
  toolkit=${top:-$toolkit}
}

# Spares a machine without the hardware from building a harness to find that out.
has_driver() { [ -e /dev/nvidiactl ] || [ -e /dev/dxg ] || [ -e /dev/nvmap ] || command -v nvidia-smi >/dev/null; }

# Lets the harness find the toolkit's libraries.
export_libraries() {
  export_toolkit_libraries
  for cupti in "$toolkit"/extras/CUPTI/lib64/libcupti.so "$toolkit"/lib64/libcupti.so "$toolkit"/lib/libcupti.so* "$toolkit"/lib/*/libcupti.so; do
    if [ -e "$cupti" ]; then export GPUCI_CUPTI="${GPUCI_CUPTI-$cupti}"; fi
  done
}

compile_harness() {
  ln -s "$toolkit/extras/CUPTI" cupti && compile_harness_with -Icupti/include devices/stream_device.cpp devices/cuda*.cpp devices/cupti.cpp \
    devices/activities.cpp
}

link_harness() { run_nvcc "$@" -lcuda -ldl -lpthread; }

# The functions below take the unit's own flags.
run_compiler() { run_nvcc "$@" -gencode "arch=$virtual_arch,code=$arch"; }
preprocess_device() { compile "$@" -E; }
compile_object() { compile_and_report "$@" -Xcompiler -fPIC -Xcompiler -fvisibility=hidden; }
link_program() { link_module "$@" -lcuda; }

# nvcc's own -MD would preprocess the file a second time. Relocatable code, which a launch from the device needs, must be linked.
make_kernels() {
  compile_and_report "$@" -cubin -Xcompiler -MD,-MF,main.d main.cu -o product.cubin && list_dependencies main.d && ln -s product.cubin product || return
  case " $* " in
  *' -rdc=true '* | *' -rdc true '* | *' --relocatable-device-code'[=\ ]'true '*) run_compiler -dlink -cubin product.cubin -lcudadevrt -o module ;;
  *) ln -s product.cubin module ;;
  esac
}

# The generated code as text. Without nvdisasm, PTX is the nearest there is.
make_listing() {
  if disassembler=$(find_disassembler); then
    compile "$@" -cubin -MD -MF main.d main.cu -o module && "$disassembler" -c module >product
  else
    compile "$@" -ptx -MD -MF main.d main.cu -o product
  fi && list_dependencies main.d
}
