# shellcheck shell=sh
# The batch script: SPOOL BATCH PATIENCE. It runs the command on the first line of its input.
#
# Input and output travel as numbered files in the task's folder, which the login node shares. A file appears
# whole and never changes, which every network file system gets right. "ended" says that all output is there,
# and "closed" that the application has hung up.

# A network file system notices new files when their folder is listed.
refresh() { set -- ./*; }

# The login node changes the pulse for as long as it hears from the application.
feed() {
  next=1 looks=0 still=0 last_pulse=
  while refresh && [ ! -e ended ] && [ ! -e closed ] && [ "$still" -le "$patience" ]; do
    if [ -e "in.$next" ]; then
      cat "in.$next" || break
      rm "in.$next"
      next=$((next + 1))
      continue
    fi
    sleep 0.1
    if [ $((looks += 1)) -lt 10 ]; then continue; fi
    looks=0
    if [ ! -e "$spool/pulse" ]; then break; fi
    read -r pulse <"$spool/pulse"
    if [ "$pulse" = "$last_pulse" ]; then still=$((still + 1)); else still=0; fi
    last_pulse=$pulse
  done
  true >closed
}

# The login node removes what has arrived, so at most 1024 pieces lie on the disk.
drain() {
  count=0
  while [ ! -e closed ] && dd bs=65536 count=1 of=piece 2>/dev/null && [ -s piece ] && mv piece "out.$((count += 1))"; do
    while [ -e "out.$((count - 1024))" ] && [ ! -e closed ]; do sleep 0.1 && refresh; done
  done
  if [ -e closed ]; then cat >/dev/null; fi
  true >ended
}

# shellcheck disable=SC2016
run_command() {
  uname -n
  cd || cd /
  exec sh -c 'IFS= read -r command; eval "$command"'
}

spool=$1 patience=$3
cd "$spool/$2.${SLURM_ARRAY_TASK_ID:-0}" || exit
if [ -e closed ]; then exit; fi
# When Slurm ends the job, this shell stays until the command has cleaned up.
trap : TERM
feed | run_command 2>&1 | drain
true >ended
