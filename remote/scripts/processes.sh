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

# Those that left our tree, as daemons do, still carry the job's mark.
marked_processes() {
  grep -ls "GPUCI_JOB=$id" /proc/[0-9]*/environ | cut -d / -f 3
}

# limit SECONDS COMMAND...: returns 124 if the watchdog had to end it.
limit() {
  limit_seconds=$1
  shift
  "$@" &
  limit_pid=$!
  true >"$job/deadline.$limit_pid.$limit_seconds"
  wait "$limit_pid" 2>/dev/null
  limit_status=$?
  rm -f "$job/deadline.$limit_pid.$limit_seconds"
  if [ -e "$job/late.$limit_pid" ]; then return 124; fi
  return "$limit_status"
}

# Called once a second.
enforce_deadlines() {
  for deadline in "$job"/deadline.*; do
    if [ ! -e "$deadline" ]; then continue; fi
    pid=${deadline%.*}
    pid=${pid##*.}
    if [ $((age_$pid += 1)) -gt "${deadline##*.}" ]; then
      true >"$job/late.$pid"
      end_trees "$pid"
    fi
  done
}
