# shellcheck shell=sh disable=SC2154
# Runs a case under one of NVIDIA's tools. Each sends the message "no-tool", or the files "log" and "output" and then "exit".

# find_tool NAME CHOSEN: sets $tool.
find_tool() {
  if first_program "$2" "$toolkit/bin/$1" "$1" "/usr/local/cuda/bin/$1" /opt/nvidia/nsight-compute/*/"$1"; then
    tool=$compiler
  else
    send_message no-tool
    return 1
  fi
}

# run_tool SECONDS WORD...
run_tool() {
  seconds=$1
  shift
  true >tool.log
  limit "$seconds" "$@" >output 2>&1 3>&-
  status=$?
  send_log log tool.log
  send_log output output
  send_exit exit "$status"
  return "$status"
}

# sanitize SECONDS STARTER WORD...
sanitize() {
  seconds=$1 starter=$2
  shift 2
  find_tool compute-sanitizer "${COMPUTE_SANITIZER-}" || return 0
  run_tool "$seconds" "$starter" "$tool" --log-file "$job/tool.log" --show-backtrace device --print-limit 20 "$@" || true
}

# profile SECONDS STARTER WORD...: also sends "counters" and "report". The card's clocks are never touched.
profile() {
  seconds=$1 starter=$2
  shift 2
  find_tool ncu "${NCU-}" || return 0
  rm -f profile.ncu-rep
  if run_tool "$seconds" "$starter" "$tool" --clock-control none --profile-from-start off --log-file "$job/tool.log" \
    --export "$job/profile" "$@" && [ -s profile.ncu-rep ]; then
    limit 120 env LC_ALL=C "$tool" --import profile.ncu-rep --page raw --csv --print-units base >counters.csv 2>&1 3>&-
    send_file counters <counters.csv
    send_file report <profile.ncu-rep
  fi
}

# send_source_page LAUNCH: of the last profile. Launches count from 0.
send_source_page() {
  find_tool ncu "${NCU-}" || return 0
  limit 120 env LC_ALL=C "$tool" --import profile.ncu-rep --launch-skip "$1" --launch-count 1 --page source --print-source cuda,sass --csv \
    >page.csv 2>&1 3>&-
  send_file page <page.csv
}

# build_tracer SOURCES: makes tracer/tracer.so, which the driver can load into any program, and tracer/cupti. Otherwise it sends
# "no-compiler" or "problem".
build_tracer() (
  if [ -e tracer/tracer.so ]; then exit 0; fi
  find_toolchain cuda "$1" && use_toolchain cuda || exit
  rm -rf tracer && cp -R "$cache/$1" tracer && cd tracer && ln -s "$toolkit/extras/CUPTI" headers || exit
  printf '%s\n' "${GPUCI_CUPTI-}" >cupti
  run_nvcc -std=c++17 -O1 -shared -cudart none -Xcompiler -fPIC,-fvisibility=hidden -Iheaders/include devices/injection.cpp \
    devices/activities.cpp host.cpp -o tracer.so -ldl >log 2>&1 3>&- && exit
  send_message problem "$(last_words log)"
  exit 1
)

# trace_programs: what is started from here on leaves a file for send_timelines.
trace_programs() {
  rm -f timeline.*
  IFS= read -r GPUCI_CUPTI <tracer/cupti
  export GPUCI_CUPTI CUDA_INJECTION64_PATH="$job/tracer/tracer.so" GPUCI_TIMELINE="$job/timeline"
}

send_timelines() {
  for file in timeline.*; do send_written "$file" "$file"; done
}
