# shellcheck shell=sh disable=SC2154
# Ending processes with neither setsid nor timeout, which macOS lacks.

process_parents() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat 2>/dev/null | sed 's/ (.*) . / /'
  else
    ps -A -o pid= -o ppid=
  fi
}

with_descendants() {
  process_parents | awk -v roots="$*" '
    { parent[$1] = $2 }
    END {
      for (i = split(roots, root, " "); i > 0; i--) ours[root[i]] = 1
      do {
        grew = 0
        for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) grew = ours[pid] = 1
      } while (grew)
      for (pid in ours) print pid
    }'
}

# Stopped first, so that none can fork or be orphaned between the listing and the kill.
# shellcheck disable=SC2046,SC2086
end_trees() {
  kill -s STOP $(with_descendants "$@") 2>/dev/null
  killed=$(with_descendants "$@")
  kill -s KILL $killed 2>/dev/null
}

# A driver takes a while to close a device, and until then its process would disturb the next user.
await_killed() {
  looks=0
  for dying in $killed; do
    while grep -qsv ') [ZX] ' /proc/"$dying"/task/*/stat && [ $((looks += 1)) -le 100 ]; do sleep 0.03; done
  done
}

# marked_processes NAME=VALUE: those that left our tree, as daemons do, still have our variables.
# BusyBox's grep stops at a NUL. head names each file, but a value could imitate that, so each find is confirmed.
marked_processes() {
  head -c 1000000 /proc/[0-9]*/environ 2>/dev/null | tr '\000' '\n' |
    awk -F / -v mark="$1" '/^==> \/proc\/[0-9]+\/environ <==$/ { pid = $3 } $0 == mark { print pid }' |
    while read -r marked; do
      if tr '\000' '\n' <"/proc/$marked/environ" | grep -qxF "$1"; then echo "$marked"; fi
    done 2>/dev/null
}

# set_lock_limit VALUE: Linux no longer enforces the limit on file locks, yet every process inherits it and shows it.
# That makes it a mark which, unlike a variable, survives `env -i`. Its option is -w in dash.
# shellcheck disable=SC3045
set_lock_limit() {
  if [ -e /proc/self/limits ]; then ulimit -S -x "$1" || ulimit -S -w "$1" || true; fi 2>/dev/null
}

job_number() { printf %d "0x1${id%????}"; }

# The calling shell's later children belong to the job, or no longer do.
join_job() {
  export GPUCI_JOB="$id"
  set_lock_limit "$(job_number)"
}

leave_job() {
  unset GPUCI_JOB GPUCI_STEP
  set_lock_limit "$(awk '/^Max file locks/ { print $5 }' /proc/self/limits 2>/dev/null)"
}

job_processes() {
  marked_processes "GPUCI_JOB=$id"
  grep -ls "^Max file locks  *$(job_number) " /proc/[0-9]*/limits | cut -d / -f 3
}

# identify PID: sets $identity, which no later process with that number shares. Fails if it has ended.
# shellcheck disable=SC2086
identify() {
  { read -r identity <"/proc/$1/stat"; } 2>/dev/null || return
  set -- "$1" ${identity##*) }
  identity=$1.${21}
  [ "$2" != Z ] && [ "$2" != X ]
}

still_runs() { identify "${1%.*}" && [ "$identity" = "$1" ]; }

# Sets $pid_space, within which process numbers mean the same. Containers and a cluster's nodes share work folders.
# shellcheck disable=SC2034
find_pid_space() {
  { read -r seen_as _ </proc/self/stat && read -r boot </proc/sys/kernel/random/boot_id; } 2>/dev/null &&
    [ "$seen_as" = $$ ] && pid_space=$boot.$(readlink /proc/self/ns/pid)
}

# detach COMMAND...: lets it outlive its task, but not the job. A subshell does not carry our variables where others can see them.
detach() {
  true &
  note=$job/detached.$!
  { "$@"; true >"$note.over"; } &
  echo "$!" >"$note"
}

detached_processes() {
  for note in "$job"/detached.*[0-9]; do
    if [ -e "$note" ] && [ ! -e "$note.over" ]; then cat "$note"; fi
  done
}

# set_deadline PID SECONDS, and lift_deadline with the same words. Neither starts a process; the watchdog tidies up.
set_deadline() { true >"$job/deadline.$1.$2"; }
lift_deadline() { echo lifted >"$job/deadline.$1.$2"; }

# limit SECONDS COMMAND...: returns 124 if the watchdog had to end it.
# shellcheck disable=SC2046
limit() {
  limit_seconds=$1
  shift
  true &
  limit_mark=$id.$!. # unlike a counter, this differs between subshells
  export GPUCI_STEP="$limit_mark"
  "$@" &
  limit_pid=$!
  unset GPUCI_STEP
  set_deadline "$limit_pid" "$limit_seconds"
  wait "$limit_pid" 2>/dev/null
  limit_status=$?
  lift_deadline "$limit_pid" "$limit_seconds"
  if [ "$limit_status" -gt 128 ]; then end_trees $(marked_processes "GPUCI_STEP=$limit_mark"); fi
  if [ -e "$job/late.$limit_pid" ]; then return 124; fi
  return "$limit_status"
}

# Called once a second.
enforce_deadlines() {
  for deadline in "$job"/deadline.*; do
    if [ ! -e "$deadline" ]; then continue; fi
    pid=${deadline%.*}
    pid=${pid##*.}
    if [ -s "$deadline" ]; then
      set -- "$@" "$deadline"
      unset "age_$pid"
      continue
    fi
    eval "age=\$((age_$pid += 1))"
    if [ "$age" -gt "${deadline##*.}" ]; then
      true >"$job/late.$pid"
      end_trees "$pid"
    fi
  done
  if [ $# -gt 0 ]; then rm -f "$@"; fi
}

# Where Linux counts the processes of our control group that it killed for want of memory. A container
# may see its own group at the top.
find_memory_events() {
  memory_events=/dev/null
  echo 0 >"$job/oom_kills"
  if [ ! -r /proc/self/cgroup ]; then return; fi
  while IFS=: read -r _ controllers group; do
    case $controllers in
    '') set -- "$@" "/sys/fs/cgroup$group/memory.events" ;;
    memory) set -- "$@" /sys/fs/cgroup/memory/memory.oom_control "/sys/fs/cgroup/memory$group/memory.oom_control" ;;
    esac
  done </proc/self/cgroup
  for events; do
    if [ -r "$events" ]; then memory_events=$events; fi
  done
}

# Each kill is news only once, whichever process asks.
any_new_oom_kills() {
  read -r oom_kills <"$job/oom_kills"
  while read -r event events; do
    if [ "$event" = oom_kill ] && [ "$events" != "$oom_kills" ]; then echo "$events" >"$job/oom_kills" && return; fi
  done <"$memory_events"
  return 1
}

# For the log of a step that failed.
explain_oom_kills() {
  if any_new_oom_kills; then
    echo "out of memory: Linux killed a process during this step. Raise the limit of the Slurm job or the container, if it has one."
  fi
}
