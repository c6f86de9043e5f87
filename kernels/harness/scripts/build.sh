# shellcheck shell=sh disable=SC2154
# Builds the harness, and the units that the application describes. A unit is a folder holding
# wrappers around the user's files and a build.sh that calls one of the make_ functions.
# nvcc hands its arguments to a shell, so every path it sees is a link with a plain name.

# in_parallel FUNCTION WORD...: one lane for each processor, each taking the next word not yet claimed.
in_parallel() {
  action=$1
  shift
  lanes=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
  lanes=$((lanes > 32 ? 32 : lanes))
  lanes=$((lanes > $# ? $# : lanes))
  while [ $((lanes -= 1)) -ge 0 ]; do
    (for word; do
      if (set -C && true >"$word.claimed") 2>/dev/null; then ("$action" "$word"); fi
    done) &
  done
  wait
}

compile_harness_file() {
  case $backend in
  cuda) set -- "$1" -Icupti/include ;;
  hip) set -- "$1" -DGPUCI_HIP -x c++ -D__HIP_PLATFORM_AMD__ ;;
  opencl) set -- "$1" -Ikhronos ;;
  esac
  file=$1
  shift
  "$compiler" -std=c++17 -O2 "$@" -c "$file" -o "objects/$(basename "$file" .cpp).o" >>log 2>&1 || true >failed
}

link_harness() {
  case $backend in
  cuda) "$compiler" "$@" -lcuda -ldl -lpthread ;;
  hip) "$compiler" "$@" -ldl -lpthread ;;
  opencl) if [ "$(uname)" = Darwin ]; then "$compiler" "$@" -framework OpenCL; else "$compiler" "$@" -l:libOpenCL.so.1 -ldl -lpthread; fi ;;
  esac
}

build_harness() (
  use_toolchain "$1"
  tell backend "$1"
  cp -R "$cache/$harness_sources" "harness.$1" && cd "harness.$1" && mkdir objects || exit
  case $1 in
  cuda) ln -s "$toolkit/extras/CUPTI" cupti && set -- devices/stream_device.cpp devices/cuda.cpp devices/cupti.cpp ;;
  hip) set -- devices/stream_device.cpp devices/hip.cpp ;;
  opencl) set -- devices/opencl*.cpp ;;
  esac
  in_parallel compile_harness_file "$@" ./*.cpp
  if [ ! -e failed ] && link_harness objects/*.o -o harness >>log 2>&1; then
    rm objects/main.o
    cd .. && keep "harness.$backend" "$harness"
  else
    send_log "harness.$backend" log
  fi
)

# Below, $arch and the arguments are the unit's own. Its name covers all that was sent, but not the host's own
# headers and libraries. So each step adds the files that it read to `inputs`, one a line, or else calls `unlisted`.

unlisted() { true >unlisted; }

compile() {
  for word; do # such as a file of further options
    word=${word#@}
    case ${word#*=} in /*) if [ -f "${word#*=}" ]; then printf '%s\n' "${word#*=}" >>inputs; fi ;; esac
  done
  case $backend in
  cuda) "$compiler" "$@" "-arch=$arch" ;;
  hip) "$compiler" "$@" "--offload-arch=$arch" ;;
  opencl) "$compiler" "$@" ;;
  esac
}

# list_headers FILE: a name that leads nowhere was misread.
list_headers() {
  if [ ! -s "$1" ]; then unlisted && return; fi
  while IFS= read -r header; do
    if [ ! -e "$header" ]; then unlisted; fi
    printf '%s\n' "$header"
  done <"$1" >>inputs
}

# list_dependencies FILE: a rule for make, which not every compiler writes when asked.
list_dependencies() {
  awk '{
    sub(/\\$/, ""); gsub(/\\ /, "\001"); gsub(/\\#/, "#"); gsub(/\$\$/, "$"); sub(/^[^ ]+ *:( |$)/, "")
    for (i = 1; i <= NF; i++) { name = $i; gsub(/\001/, " ", name); print name }
  }' "$1" >headers 2>/dev/null
  list_headers headers
}

# preprocess FILE FLAG...: prints what becomes of the user's own files.
preprocess() {
  if [ "$backend" = hip ]; then set -- "$@" --cuda-device-only; fi
  true >headers
  compile "$@" -E -o preprocessed && awk '
    /^# [0-9]+ "/ {
      ours = /"(\.\/)?gpuci_(root|include)/
      if (sub(/" 1( [34])*$/, "") && sub(/^# [0-9]+ "/, "") && !/^</ && !seen[$0]++) { gsub(/\\"/, "\""); print >"headers" }
      next
    }
    ours && NF' preprocessed && rm preprocessed && list_headers headers
}

# Linkers trace an archive as PATH, PATH(MEMBER), (PATH)MEMBER or -lNAME (PATH). The unit's own objects are no input.
link_module() {
  compile "$@" -Xlinker -t -Xlinker -t -o module >linked || return
  grep -q 'main\.o' linked || unlisted
  sed -e p -e 's/^-l[^ ]* (\(.*\))$/\1/' -e 's/^(\(.*\))[^)]*$/\1/' -e 's/([^(]*)$//' linked | sort -u | while IFS= read -r library; do
    case ${library#./} in gpuci_objects/*) ;; */*) if [ -f "$library" ]; then printf '%s\n' "$library"; fi ;; esac
  done >>inputs
}

make_tokens() {
  preprocess main.* "$@" >product
}

# nvcc's own -MD would preprocess the file a second time.
make_kernels() {
  case $backend in
  cuda) compile "$@" -cubin -Xptxas -v -Xcompiler -MD,-MF,main.d main.cu -o module ;;
  hip) compile "$@" --genco --no-gpu-bundle-output -Rpass-analysis=kernel-resource-usage -MD -MF main.d main.hip -o module ;;
  opencl)
    "$cache/$harness/harness" build "$device" main.cl "$*" module 3>product || return
    mv module.inputs inputs 2>/dev/null || unlisted
    return
    ;;
  esac && list_dependencies main.d && ln -s module product
}

make_objects() {
  case $backend in
  cuda) set -- "$@" -Xcompiler -fPIC -Xcompiler -fvisibility=hidden -Xptxas -v ;;
  hip) set -- "$@" -fPIC -fvisibility=hidden -Rpass-analysis=kernel-resource-usage ;;
  opencl) set -- "$@" -fPIC -fvisibility=hidden ;;
  esac
  for file in main.* extra*.*; do
    if [ ! -e "$file" ]; then continue; fi
    compile "$@" -c -MD -MF "${file%.*}.d" "$file" -o "${file%.*}.o" || return
    list_dependencies "${file%.*}.d"
    # hipcc names only the headers of its pass for the host.
    case $file in *.hip) preprocess "$file" "$@" >/dev/null 2>&1 || unlisted ;; esac
  done
  ln -s main.o product
}

make_library() {
  make_objects "$@" && link_module -shared ./*.o "$@"
}

make_program() {
  ln -s "$cache/$harness/objects" gpuci_objects
  if [ "$backend" = cuda ]; then set -- "$@" -lcuda; fi
  make_objects "$@" && link_module ./*.o gpuci_objects/*.o "$@" -ldl -lpthread
}

# The generated code as text. Without nvdisasm, PTX is the nearest there is; of OpenCL drivers, only NVIDIA's shows any.
make_listing() {
  case $backend in
  cuda) if disassembler=$(find_disassembler); then
    compile "$@" -cubin -MD -MF main.d main.cu -o module && "$disassembler" -c module >product
  else
    compile "$@" -ptx -MD -MF main.d main.cu -o product
  fi ;;
  hip) compile "$@" --cuda-device-only -S -MD -MF main.d main.hip -o product ;;
  opencl)
    make_kernels "$@" && if grep -q '\.entry ' module; then cp module product; else true >product; fi
    return
    ;;
  esac && list_dependencies main.d
}

# A shared library can be a gigabyte, and none of it is copied into the unit, so its size and date will do.
inputs_checksum() {
  {
    grep -Ev '\.so[.0-9]*$' inputs | tr '\n' '\000' | xargs -0 cksum
    if [ -e linked ]; then grep -E '\.so[.0-9]*$' inputs | tr '\n' '\000' | xargs -0 stat -L -c '%s %Y %n'; fi
  } 2>/dev/null </dev/null | cksum
}

# What changed during the build may have been read before it did.
# shellcheck disable=SC3013 # every sh in use has test -nt
inputs_held_still() {
  while IFS= read -r input; do
    case ${input#./} in /* | gpuci_host_*) if [ "$input" -nt began ]; then return 1; fi ;; esac
  done <inputs
}

# shellcheck disable=SC1091
run_build() { . ./build.sh; }

build_unit() {
  entry=unit-$1-$toolchain
  if cached "$entry"; then
    if (cd "$cache/$entry" && [ "$(inputs_checksum)" = "$(cat checksum)" ]); then
      ln -s "$cache/$entry" "built/$1"
      return
    fi
    # Not later: by then it could be a fresh one, which another node of a cluster is using.
    rm -rf "${cache:?}/$entry"
  fi
  cd "units/$1" && ln -s "$cache/$harness_sources" gpuci_harness || return
  # The compiler's own temporary files go where there is known to be room.
  export TMPDIR=.
  true >began
  limit "$build_seconds" run_build >log 2>&1 3>&-
  status=$?
  echo "$status" >"$job/built/$1.status"
  if [ "$status" -ne 0 ]; then
    ln -s "$PWD" "$job/built/$1"
    return
  fi
  inputs_checksum >checksum
  if [ -e unlisted ] || ! inputs_held_still; then
    echo "$id.$number" >checksum # like no other build
    ln -s "$PWD" "$job/built/$1"
    return
  fi
  cd "$job" && keep "units/$1" "$entry" && ln -s "$cache/$entry" "built/$1"
}

# build_units BACKEND SECONDS UNIT...
build_units() (
  use_toolchain "$1"
  build_seconds=$2
  shift 2
  mkdir -p built
  in_parallel build_unit "$@"
  for unit; do
    status=cached
    if [ -e "built/$unit.status" ]; then read -r status <"built/$unit.status"; fi
    if [ ! -d "built/$unit" ] || [ -z "$status" ]; then exit 1; fi
    tell "status.$unit" "$status"
    send_log "log.$unit" "built/$unit/log"
    if [ "$status" != 0 ] && [ "$status" != cached ]; then continue; fi
    read -r checksum <"built/$unit/checksum"
    tell "inputs.$unit" "$toolchain $checksum"
    send_file "product.$unit" <"built/$unit/product"
  done
)
