# shellcheck shell=sh disable=SC2154
# One lease for each physical device, shared by all users of the machine. A lease is a symbolic
# link that names its holder: it is made in one step, and nobody writes through it.

leases=${GPUCI_LEASE_DIR:-/tmp/gpuci-leases}
lessee=$(id -un 2>/dev/null || id -u)

# No other folder will do: whoever used it would exclude nobody. Nor will a relative path, which is the job's own.
usable_leases() {
  if [ -n "${GPUCI_NO_LEASES-}" ] || [ "${leases#/}" = "$leases" ]; then return 1; fi
  if [ ! -d "$leases" ]; then mkdir -m 777 "$leases" 2>/dev/null; fi
  [ -d "$leases" ] && [ -w "$leases" ] && [ ! -h "$leases" ]
}

claim() {
  true >"$job/lease.$1"
  ln -s "$id $lessee (process $$), since $(date '+%H:%M:%S %Z')" "$leases/$1" 2>/dev/null
}

# read_queue DEVICE: sets $first_turn and $last_turn, both 0 if nobody waits. A turn is a lease of
# its own, so it has a pulse, and ends with its job.
read_queue() {
  first_turn=0 last_turn=0
  for turn in "$leases/$1".turn-*; do
    turn=${turn##*.turn-}
    case $turn in '' | *[!0-9]*) continue ;; esac
    if [ "$first_turn" -eq 0 ] || [ "$turn" -lt "$first_turn" ]; then first_turn=$turn; fi
    if [ "$turn" -gt "$last_turn" ]; then last_turn=$turn; fi
  done
}

# try_lease DEVICE [TURN]: takes it if it is free, and nobody has waited longer.
try_lease() {
  usable_leases || return
  read_queue "$1"
  if [ "$first_turn" -gt 0 ] && { [ -z "${2-}" ] || [ "$first_turn" -lt "$2" ]; }; then
    obstacle=$1.turn-$first_turn
    return 1
  fi
  obstacle=$1
  claim "$1"
}

# lease DEVICE: waits for it, in the order of arrival. A holder or a waiter whose pulse has stopped for 15 s is dead.
lease() {
  holder='' pulse='' still=0 looks=0 our_turn=''
  until try_lease "$1" "$our_turn"; do
    if ! usable_leases || [ "$still" -gt 300 ]; then
      send_message fatal "cannot take a lease in $leases. Make it a folder, not a link, that all users can write to (mode 777)," \
        "or give all of them the same absolute GPUCI_LEASE_DIR in the target's env."
      exit 1
    fi
    last_holder=$holder last_pulse=$pulse
    holder=$(readlink "$leases/$1")
    case $holder in "$id "*) return ;; esac
    while [ -z "$our_turn" ]; do
      if claim "$1.turn-$((last_turn += 1))"; then our_turn=$last_turn; elif [ ! -h "$leases/$1.turn-$last_turn" ]; then break; fi
    done
    ahead=$holder
    if [ "$obstacle" != "$1" ]; then ahead=$(readlink "$leases/$obstacle"); fi
    pulse="$ahead $(readlink "$leases/$obstacle.pulse")"
    holder=${holder:-$ahead} # it is kept for the first in line
    if [ -n "$holder" ] && { [ "$holder" != "$last_holder" ] || [ $((looks += 1)) -gt 100 ]; }; then
      looks=0
      send_message waiting "${holder#* }"
    fi
    if [ "$pulse" = "$last_pulse" ]; then still=$((still + 1)); else still=0; fi
    if [ "$still" -gt 150 ]; then
      if [ "$obstacle" != "$1" ]; then
        rm -f "$leases/$obstacle" "$leases/$obstacle.pulse"
      elif [ -n "$holder" ] && ln -s "$id" "$leases/$1.broken.${holder%% *}"; then
        rm -f "$leases/$1" # only one waiter can make that link, so only one removes the dead lease
      fi
    fi
    sleep 0.1
  done
  if [ -n "$our_turn" ]; then release_lease "$1.turn-$our_turn"; fi
  send_message leased "$1"
}

# for_held_leases FUNCTION [PATTERN]
for_held_leases() {
  for wanted in "$job"/lease.${2-*}; do
    if [ ! -e "$wanted" ]; then continue; fi
    held=$leases/${wanted##*/lease.}
    case $(readlink "$held") in "$id "*) "$1" ;; esac
  done
}

pulse_lease() {
  ln -sfn "$tick" "$held.pulse"
  if [ ! -h "$held" ]; then rm -f "$held.pulse"; fi # it was dropped meanwhile
}

drop_lease() { rm -f "$held".broken.* "$held" "$held.pulse" "$wanted"; }
release_leases() { for_held_leases drop_lease; }
release_lease() { for_held_leases drop_lease "$1"; }

# Compiling would disturb what is timed by the host's clock or on its CPU. Any number of such
# measurements may hold the host quiet together, but none while a compiler runs.
hold_quiet() {
  lease compiler
  lease "quiet-$id"
  release_lease compiler
}

hold_compiler() {
  lease compiler
  for other in "$leases"/quiet-*; do
    case ${other##*/} in
    *.*) ;;
    *) if [ -h "$other" ]; then lease "${other##*/}"; fi ;;
    esac
  done
}

release_compiler() {
  release_lease compiler
  release_lease 'quiet-*'
}
