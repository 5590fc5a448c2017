#compdef ltod
# Completion of ltod for zsh. The words come from ltod's own help, so they match
# the installed version.

local -a choices
if (( CURRENT == 2 )); then
  choices=(${(f)"$(ltod --help | sed -nE 's/^  ([a-z-]+) +/\1:/p')"})
  _describe command choices
elif compset -P '--*='; then
  _files
else
  local help=$(ltod $words[2] --help-all 2>/dev/null)
  choices=(${=$(grep -oE -- ' --[a-z_-]+=?| [a-z]+(\|[a-z]+)+$' <<<$help | tr '|' ' ')})
  compadd -S '' -- ${(M)choices:#*=}
  compadd -- ${choices:#*=}
  [[ $PREFIX == -* ]] || _files
fi
