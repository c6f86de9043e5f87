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
# shellcheck disable=SC2046
end_trees() {
  kill -s STOP $(with_descendants "$@") 2>/dev/null
  kill -s KILL $(with_descendants "$@") 2>/dev/null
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
  true >"$job/deadline.$limit_pid.$limit_seconds"
  wait "$limit_pid" 2>/dev/null
  limit_status=$?
  rm -f "$job/deadline.$limit_pid.$limit_seconds"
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
    eval "age=\$((age_$pid += 1))"
    if [ "$age" -gt "${deadline##*.}" ]; then
      true >"$job/late.$pid"
      end_trees "$pid"
    fi
  done
}
