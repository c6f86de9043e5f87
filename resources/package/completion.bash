# shellcheck shell=bash
# Completes gpuci-app's commands and flags from its own help, and otherwise file names.

_gpuci_app() {
  local current=${COMP_WORDS[COMP_CWORD]} word command=() choices
  _gpuci_app_subcommands() { "$1" "${command[@]}" --help 2>/dev/null | awk '/^Subcommands:/ { on = 1 } on && /^  [a-z]/ { print $1 }'; }

  choices=$(_gpuci_app_subcommands "$1")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if grep -qxF -e "$word" <<<"$choices"; then
      command+=("$word")
      choices=$(_gpuci_app_subcommands "$1")
    fi
  done
  if [[ $current == -* ]]; then
    choices=$("$1" "${command[@]}" --help 2>/dev/null | awk '/^  -/ { print $1 }' | grep -oE -e '--[a-z-]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}

complete -o default -F _gpuci_app gpuci-app
