# shellcheck shell=sh disable=SC2154
# Runs on the host for as long as a job lasts, as three processes:
#
#   the reader    takes "data BYTES", "task", "bundle NAME" and "beat" from the application
#   the worker    runs the tasks in order
#   the watchdog  enforces time limits, and ends the job when the heartbeat stops
#
# The other files in this folder are put before it.

# shellcheck disable=SC2046
clean_up() {
  trap '' HUP INT TERM PIPE
  end_trees "$worker" $(cat "$job/task.pid") $(detached_processes) $(job_processes)
  for_held_leases await_killed
  release_leases
  if [ $# -gt 0 ]; then send_message "$@"; fi
  cd /
  if [ -e "$job/grew" ]; then grew=yes; fi
  rm -rf "$job" || { chmod -R u+w "$job" && rm -rf "$job"; }
  if [ "${grew-}" = yes ]; then
    prune_cache </dev/null >/dev/null 2>&1 3>&- 4>&- &
    # Nothing outlives a container's first process, or a Slurm job.
    if [ $$ = 1 ] || [ -n "${SLURM_JOB_ID-}" ]; then wait "$!"; fi
  fi
}

# Either the reader or the watchdog would clean up. This lets a later job see that both were killed.
record_owners() {
  identify $$ && reader=$identity && identify "$watchdog" && printf '%s\n' "$pid_space $reader $identity $leases" >owners
}

# For a subshell, since it takes on each dead job's name and folders.
# shellcheck disable=SC2034,SC2046
clean_up_after_the_dead() {
  for owners in "${job%/*}"/*/owners; do
    read -r space reader guard leases <"$owners" || continue
    if [ "$space" != "$pid_space" ] || still_runs "$reader" || still_runs "$guard"; then continue; fi
    job=${owners%/*}
    id=${job##*/}
    rm "$owners" || continue # another job got there first
    end_trees $(job_processes)
    await_killed
    release_leases
    rm -rf "$job"
  done
}

finish() {
  end_trees "$watchdog"
  clean_up "$@"
  exit 0
}

# `module` and its like are shell functions, which only a login shell has.
# shellcheck disable=SC2317 # a task calls it
run_setup() {
  login=$(command -v bash || command -v sh)
  true >setup.env
  # shellcheck disable=SC2016
  limit 300 "$login" -l -c 'cd; gpuci_job=$1; set --; trap "env >\"\$gpuci_job/setup.env\"" EXIT
    . "$gpuci_job/setup.sh" && /bin/sh -c "export -p" >"$gpuci_job/env.sh"' setup "$job" >setup.log 2>&1 3>&- && [ -s env.sh ] && return
  # Only the host knows what a line such as `source ~/.tokens` has set.
  awk 'FILENAME == "setup.env" { sub(/^[^=]*=/, ""); if (length >= 8 && !/^\//) values[$0]; next }
    { for (value in values) while ((at = index($0, value))) $0 = substr($0, 1, at - 1) "***" substr($0, at + length(value)); print }' \
    setup.env setup.log >setup.masked
  send_message fatal "the target's setup failed: $(last_words setup.masked)"
  return 1
}

# shellcheck disable=SC1091
run_task() {
  if [ "$2" = bundle ]; then
    mkdir "bundle.$1" && (cd "bundle.$1" && tar xf "../$1.tar") && rm "$1.tar" && keep "bundle.$1" "$3"
  else
    tar xf "$1.tar" && true >"$1.tar" || return
    if [ -s env.sh ]; then . ./env.sh; fi
    cd "$job" && . ./task.sh
  fi
}

# shellcheck disable=SC2317 # a task calls it
more_tasks_wait() { [ -e "$job/$((number + 1)).tar" ]; }

work() {
  join_job
  find_memory_events
  any_new_oom_kills
  while read -r number kind name; do
    (run_task "$number" "$kind" "$name") </dev/null >task.log 2>&1 &
    echo "$!" >task.pid # it would outlive a worker that is killed
    wait "$!"
    status=$?
    true >task.pid
    if any_new_oom_kills; then send_message out-of-memory; fi
    if [ "$status" -eq 0 ]; then
      send_message 'done'
    elif [ "$status" -gt 128 ]; then
      send_message lost "our process on the host was killed by signal $((status - 128))"
    else
      send_message fatal "a step failed in $job (is its disk full?): $(last_words task.log)"
    fi
  done
}

watch() {
  tick=0 silent=0
  while [ "$silent" -lt "$heartbeat_limit" ] && kill -0 $$ && kill -0 "$worker"; do
    sleep 1 3>&-
    tick=$((tick + 1)) silent=$((silent + 1))
    if [ -e beat ]; then rm -f beat && silent=0; fi
    true >alive
    for_held_leases pulse_lease
    enforce_deadlines
  done
  kill -s KILL $$
  clean_up
  if [ $$ = 1 ]; then kill -s TERM 1; fi # a container's first process cannot be killed from within
}

# dd is the one tool that never reads more than it is asked for, though it may read less.
receive() {
  goal=$((received + $1))
  while [ "$received" -lt "$goal" ]; do
    left=$((goal - received)) before=$received
    block=$((left < 32768 ? left : 32768))
    dd bs="$block" count=$((left / block)) >>incoming 2>/dev/null ||
      finish fatal "cannot write to $job. Free some space, or set GPUCI_WORK_DIR in the target's env."
    received=$(($(wc -c <incoming)))
    if [ "$received" -eq "$before" ]; then finish; fi
    true >beat
  done
}

exec 3>&1
umask 077
command -v base64 >/dev/null || { send_message fatal "the host has no base64 program; install coreutils" && exit 1; }
choose_folder || exit 1
exec >/dev/null 2>&1
send_message hello
mkfifo queue || { send_message fatal "cannot make a pipe in $job. Set GPUCI_WORK_DIR in the target's env." && exit 1; }
pid_space=
if find_pid_space; then (clean_up_after_the_dead) </dev/null; fi
work <queue &
worker=$!
watch </dev/null &
watchdog=$!
if [ -n "$pid_space" ]; then record_owners; fi
exec 4>queue
trap finish HUP INT TERM PIPE

count=0 received=0
while read -r command argument; do
  case $command in
  beat)
    true >beat
    kill -0 "$watchdog" || finish lost "our watchdog on the host was killed"
    ;;
  data) receive "$argument" ;;
  task | bundle)
    count=$((count + 1)) received=0
    mv incoming "$count.tar"
    echo "$count $command $argument" >&4
    ;;
  *) finish lost "the host received something that we did not send" ;;
  esac
done
finish
