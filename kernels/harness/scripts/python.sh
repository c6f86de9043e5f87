# shellcheck shell=sh disable=SC2154
# Importing a framework takes seconds, so a job keeps one interpreter that has done it, and forks each process from that.

start_python() {
  if [ -p python.orders ]; then return; fi
  mkfifo python.orders python.answers || exit
  detach serve_python
}

# It holds both pipes open, so whoever awaits an answer learns of its end.
serve_python() {
  { "$cache/$harness/harness" serve >python.log 2>&1; rm python.orders python.answers; } 5<>python.orders 6<>python.answers
}

# preload_python MODULE...: it imports them while other work goes on.
preload_python() {
  start_python
  echo "import $*" >python.orders
}

# ask_python WORD...: as if they were the harness's own.
ask_python() {
  start_python
  if { echo "$*" >&5 && read -r status <&6; } 5>python.orders 6<python.answers && [ "$status" = 0 ]; then return; fi
  cat python.log
  return 1
}
