# shellcheck shell=bash
# Completion of ltod for bash. The words come from ltod's own help, so they match
# the installed version.

# Prints what may follow the given command, or the commands if it is empty.
_ltod_words() {
  if [[ -z $1 ]]; then
    ltod --help | sed -nE 's/^  ([a-z-]+) .*/\1/p'
  else
    # The options, and operands that are a choice, such as verify|prune.
    ltod "$1" --help-all 2>/dev/null |
      grep -oE -- ' --[a-z_-]+=?| [a-z]+(\|[a-z]+)+$' | tr '|' ' '
  fi
}

_ltod() {
  local command=
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  # After an equals sign comes a value, for which bash offers file names.
  [[ $2 != = && $3 != = ]] || return 0
  mapfile -t COMPREPLY < <(compgen -W "$(_ltod_words "$command")" -- "$2")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _ltod ltod
