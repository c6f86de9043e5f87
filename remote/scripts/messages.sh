# shellcheck shell=sh
# How tasks talk to the application: lines on descriptor 3, written by one process at a time.

# send_message KEY VALUE...
# The first line break ends whatever was left half written.
send_message() {
  printf '\n@gpuci %s\n' "$*" >&3
}

# send_file NAME <FILE
send_file() {
  send_message file "$1"
  base64 >&3
  send_message sent "$1"
}

# send_log NAME FILE: its start, where a compiler's first error is, and its end.
send_log() {
  if [ ! -s "$2" ]; then return; fi
  if [ "$(wc -c <"$2")" -le 65536 ]; then
    send_file "$1" <"$2"
  else
    { head -c 32768 "$2" && printf '\n[...]\n' && tail -c 32768 "$2"; } | send_file "$1"
  fi
}

# The end of a file, on one line.
last_words() {
  tail -n 5 "$1" 2>/dev/null | tr '\n' ' ' | cut -c 1-1000
}
