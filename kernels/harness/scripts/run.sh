# shellcheck shell=sh disable=SC2154
# Starts the processes that measure.

# Python gpuci starts a program in the login folder, so its relative paths lead from there.
start_in_home() {
  cd && exec "$@"
}

# run_timed_blocks SCHEDULE PROGRAM SECONDS CASE: a program that uses the GPUCI macros.
run_timed_blocks() {
  if [ -e "unfinished.$4" ]; then return; fi
  tell starting "$4"
  export GPUCI_SCHEDULE="$job/$1"
  limit "$3" start_in_home "$job/$2" >output 2>&1
  status=$?
  if [ "$status" -eq 124 ]; then status=timeout; fi
  send_log output output
  report_exit "$4"
}

report_exit() {
  tell exit "$status"
  if [ "$status" != 0 ]; then true >"unfinished.$1"; fi
}

# Seconds since some fixed time, as finely as this host can say.
# shellcheck disable=SC2317 # time_command calls clock
choose_clock() {
  case $(date +%N) in
  [0-9]*) clock() { date +%s.%N; } ;;
  *) if command -v perl >/dev/null; then
    clock() { perl -MTime::HiRes=time -e 'printf "%.6f", time'; }
  else
    clock() { cut -d ' ' -f 1 /proc/uptime; }
  fi ;;
  esac
}

time_command() {
  cd "$job/work.$1" || return
  started=$(clock)
  sh "$job/command.$1" 3>&-
  status=$?
  echo "$started $(clock)" >"$job/clock"
  return "$status"
}

# The output passes through a pipe, so a flood cannot fill the disk.
stream_command() {
  { time_command "$1" 2>&1; echo "$?" >"$job/status"; } | send_file output
}

# run_command SECONDS CASE: a program benchmark.
# shellcheck disable=SC2094
run_command() {
  if [ -e "unfinished.$2" ]; then return; fi
  mkdir -p "work.$2" && rm -f clock status || exit
  tell starting "$2"
  if limit "$1" stream_command "$2" && [ -e status ]; then
    read -r status <status && read -r times <clock || exit
    tell clock "$times"
  elif [ "$?" -eq 124 ]; then
    status=timeout
  else
    status=killed
  fi
  report_exit "$2"
}

# For programs, which need no compiler: each GPU as "UUID, name, driver".
list_gpus() {
  if command -v nvidia-smi >/dev/null; then
    limit 30 nvidia-smi --query-gpu=uuid,name,driver_version --format=csv,noheader >gpus 2>/dev/null
    while read -r gpu; do
      case $gpu in GPU-*) tell nvidia "$gpu" ;; esac
    done <gpus
  fi
  for card in /sys/bus/pci/drivers/amdgpu/*:*; do
    if [ -d "$card" ]; then
      tell amd "GPU-$(cat "$card/unique_id" 2>/dev/null || basename "$card"), $(cat "$card/product_name" 2>/dev/null || echo AMD GPU), amdgpu"
    fi
  done
  tell visible.nvidia "${CUDA_VISIBLE_DEVICES-all}"
  tell visible.amd "${HIP_VISIBLE_DEVICES-${ROCR_VISIBLE_DEVICES-all}}"
  tell cpu "$(sysctl -n machdep.cpu.brand_string 2>/dev/null || sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1)"
}

# count_gpu_users UUID: between our own runs, any process on the card is someone else's.
count_gpu_users() {
  tell foreign "$(nvidia-smi --query-compute-apps=gpu_uuid --format=csv,noheader 2>/dev/null | grep -c "$1")"
}
