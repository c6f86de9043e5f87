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

# profile SECONDS STARTER WORD...: also sends "counters", "lines" and "report". The card's clocks are never touched.
profile() {
  seconds=$1 starter=$2
  shift 2
  find_tool ncu "${NCU-}" || return 0
  rm -f profile.ncu-rep
  if run_tool "$seconds" "$starter" "$tool" --clock-control none --profile-from-start off --log-file "$job/tool.log" \
    --export "$job/profile" "$@" && [ -s profile.ncu-rep ]; then
    limit 120 env LC_ALL=C "$tool" --import profile.ncu-rep --page raw --csv --print-units base >counters.csv 2>&1 3>&-
    send_file counters <counters.csv
    limit 120 env LC_ALL=C "$tool" --import profile.ncu-rep --page source --print-source cuda,sass --csv \
      --metrics smsp__pcsamp_sample_count >lines.csv 2>&1 3>&-
    send_file lines <lines.csv
    send_file report <profile.ncu-rep
  fi
}
