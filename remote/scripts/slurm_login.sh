# shellcheck shell=sh disable=SC2154
# What the application's tasks do on a login node. $spool is the folder that it shares with the compute nodes
# (see slurm_node.sh), and $name is the name of all our jobs. Any step may be repeated after a dropped link.

refuse() {
  send_message refused "$@"
  exit 0
}

# detach FUNCTION WORD...: runs it apart from this job, so that it outlives the connection.
# shellcheck disable=SC2016
detach() (
  leave_job
  unset SLURM_ARRAY_TASK_ID
  nohup sh -c 'spool=$1 name=$2 && shift 2 && . "$spool/login.sh" && "$@"' gpuci "$spool" "$name" "$@" >/dev/null 2>&1 3>&- &
)

# Many clusters put Slurm on the PATH of login shells only.
# shellcheck disable=SC1091
find_slurm() {
  if command -v sbatch >/dev/null; then return; fi
  true >setup.sh && run_setup && . ./env.sh
  command -v sbatch >/dev/null ||
    refuse "the host has no sbatch, even in a login shell. Name one of the cluster's login nodes, or load Slurm's module in its ~/.profile."
}

# open_spool PATIENCE
open_spool() {
  mkdir -p "$spool" && cp login.sh node.sh "$spool" && true >"$spool/pulse" && detach reap "$1"
}

enter_spool() {
  if [ ! -e "$spool/pulse" ]; then
    refuse "the login node did not hear from us for too long, and cancelled our jobs. To allow for longer gaps, raise reconnect under slurm."
  fi
  cd "$spool" && echo "$id.$number" >pulse || exit
}

# The user's defaults for these commands could hide our jobs from them.
forget_filters() {
  # shellcheck disable=SC2046
  unset no_filter $(env | sed -n -E 's/^((SQUEUE|SCANCEL)_[A-Z_]*)=.*/\1/p')
}

# cancel JOB...: with a filter as well, scancel would take a waiting task's whole array.
cancel() (
  forget_filters
  scancel "$@"
)

cancel_all() { cancel --user="$(id -u)" --name="$name"; }

# A job that is just ending may still write there.
remove_spool() {
  cd / || return
  rm -rf "$spool" || { sleep 1 && rm -rf "$spool"; }
}

# The pulse goes first: an sbatch that is still under way then cancels its own job.
abandon() {
  rm -f "$spool/pulse"
  cancel_all
  remove_spool
}

# reap PATIENCE: cancels our jobs if the application does not come back.
reap() {
  cd / || return
  still=0 last_pulse=
  while [ "$still" -lt "$1" ]; do
    sleep 1
    if [ ! -e "$spool/pulse" ]; then return; fi
    read -r pulse <"$spool/pulse"
    if [ "$pulse" = "$last_pulse" ]; then still=$((still + 1)); else still=0; fi
    last_pulse=$pulse
  done
  abandon
}

# submit BATCH PATIENCE OPTION...
submit() {
  batch=$1 patience=$2
  shift 2
  cd "$spool" && mkdir "$batch" || return
  answer=$(sbatch "$@" --parsable --no-requeue --job-name="$name" --chdir="$spool" node.sh "$spool" "$batch" "$patience" 2>"$batch/errors")
  echo "$answer" >"$batch/answer.new" && mv "$batch/answer.new" "$batch/answer"
  if [ ! -e "$spool/pulse" ]; then cancel_all; fi
}

# In the background, so that a slow scheduler holds nothing else up.
ask_scheduler() {
  (
    forget_filters
    squeue --noheader --all --array --states=all --user="$(id -u)" --name="$name" --format='%i|%T|%r' >"$job/listing" 2>&1
    echo "$?" >"$job/asked.new" && mv "$job/asked.new" "$job/asked"
  ) 3>&- &
}

# Each look_ function tells what is new, and then sets $news.

look_at_batch() {
  if [ ! -e "$1/answer" ]; then return; fi
  send_message submitted "$1" "$(sed -n -E 's/^([0-9]+)(;.*)?$/\1/p' "$1/answer" | tail -n 1)" "$(last_words "$1/errors")"
  news=yes
}

# look_at_queue TASK...
look_at_queue() {
  if [ ! -e "$job/asked" ]; then return; fi
  for task; do
    if [ -s "$task.log" ]; then send_message log "$task" "$(last_words "$task.log")"; fi
  done
  send_file queue <"$job/listing"
  send_message listed "$(cat "$job/asked")"
  rm "$job/asked"
  news=yes
}

# look_at_task TASK NEXT
look_at_task() {
  task=$1 next=$2 ended=
  set -- "$task"/* # see refresh in slurm_node.sh
  if [ -e "$task/ended" ]; then ended=yes; fi
  set --
  while [ $# -lt 128 ] && [ -e "$task/out.$next" ]; do
    set -- "$@" "$task/out.$next"
    next=$((next + 1))
  done
  if [ $# -gt 0 ]; then
    { cat "$@" || true >"$job/unread"; } | send_file output
    if [ -e "$job/unread" ]; then exit 1; fi
    send_message through "$task" "$next"
    news=yes
  fi
  if [ -n "$ended" ] && [ $# -lt 128 ]; then
    send_message ended "$task"
    news=yes
  fi
}

# await_news LOOKS SECONDS: calls the task's own `look` until there is news, or the application has more to say.
await_news() {
  looks=$1 news=
  look
  while [ -z "$news" ] && ! more_tasks_wait && [ $((looks -= 1)) -ge 0 ]; do
    sleep "$2"
    look
  done
}

# close_spool TASK...: these have not ended yet. They get five seconds to do so in good order.
close_spool() {
  looks=50
  for task; do
    while [ ! -e "$task/ended" ]; do
      if [ $((looks -= 1)) -lt 0 ]; then abandon && return; fi
      sleep 0.1
      for _ in "$task"/*; do :; done
    done
  done
  remove_spool
}
