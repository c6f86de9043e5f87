# shellcheck shell=sh disable=SC2154
# Starts programs that time blocks of their own.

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
  tell exit "$status"
  if [ "$status" != 0 ]; then true >"unfinished.$4"; fi
}
