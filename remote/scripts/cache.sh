# shellcheck shell=sh disable=SC2154
# The user's private work folder: jobs/ for running jobs, cache/ for what outlives them.

# Ours alone, with room, and not mounted noexec. A folder that was there keeps its permissions.
# shellcheck disable=SC3067 # every sh in use has test -O
usable_folder() {
  [ ! -h "$1" ] && mkdir -p "$1/jobs/$id" "$1/cache" && [ ! -h "$1" ] && [ -O "$1" ] && [ -O "$1/jobs" ] && [ -O "$1/cache" ] &&
    printf '#!/bin/sh\n#%65536s\n' '' >"$1/jobs/$id/alive" && chmod 700 "$1/jobs/$id/alive" && "$1/jobs/$id/alive"
}

choose_folder() {
  if [ -n "${GPUCI_WORK_DIR-}" ]; then
    set -- "$GPUCI_WORK_DIR"
  else
    name=gpuci-app-$(id -u)
    set -- "${XDG_CACHE_HOME:-$HOME/.cache}/gpuci-app/host" "${TMPDIR:-/tmp}/$name" "/var/tmp/$name" "/dev/shm/$name"
  fi
  for root; do
    if usable_folder "$root" 2>/dev/null && cd "$root/jobs/$id"; then
      job=$PWD
      cache=${job%/jobs/*}/cache
      return 0
    fi
    rm -rf "$root/jobs/$id" 2>/dev/null
  done
  send_message fatal "no work folder on the host has room and lets programs run (tried $*)." \
    "Free some space, or set GPUCI_WORK_DIR in the target's env."
  return 1
}

# cached NAME: whether it is there, and marks it as in use.
cached() {
  [ -d "$cache/$1" ] && touch "$cache/$1"
}

# keep FOLDER NAME: moves it into the cache whole. Another job may have got there first.
keep() {
  true >"$job/grew"
  mkdir "$1.kept" && mv "$1" "$1.kept/$2" && touch "$1.kept/$2" && { mv "$1.kept/$2" "$cache" 2>/dev/null || cached "$2"; }
}

# Drops the least recently used entries beyond the limit, except those a running job may need.
# GPUCI_WORK_DIR may hold the user's own files, so it touches only names that we give.
# shellcheck disable=SC2010,SC2012,SC3013 # the names are ours; every sh in use has test -ot
prune_cache() {
  cd "$cache" || return
  find ../jobs -maxdepth 2 -name alive -mmin +10 | grep -E '^\.\./jobs/[0-9a-f]{16}/alive$' |
    while read -r dead; do rm -rf "${dead%/*}"; done
  oldest_job=$(ls -td ../jobs/*/queue | tail -n 1)
  ls -t | grep -E '^(files|unit|harness-[a-z]+)-[0-9a-f]{24}(-[0-9]+)?$' | xargs du -sk | awk -v most="${GPUCI_CACHE_MB:-4096}" '(total += $1) > most * 1024 && $2 != "." { print $2 }' | while read -r entry; do
    if [ -z "$oldest_job" ] || [ "$entry" -ot "$oldest_job" ]; then
      mv "$entry" "../jobs/$id.$entry" && rm -rf "../jobs/$id.$entry"
    fi
  done
}
