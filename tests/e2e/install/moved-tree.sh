# shellcheck shell=bash
# An installed tree works after a move, by itself: its programs, its library,
# its completion and its man pages.
# UNSUPPORTED: sanitize

cmake --install "$BUILD" --prefix "$PWD/first" >/dev/null
mv first moved
root=$PWD/moved
PATH=$root/bin:${PATH#"$BUILD/bin:"}

thin_cc "$SOURCE"/deploy/example/*.c
ltod_link ./*.o -o example
expect_match program "$(./example)" '168 primes'
expect daemon "$(readlink "/proc/$(daemon_pid)/exe")" "$root/lib/ltod/ltod-daemon"
cmp "$BUILD/lib/ltod/ltod-worker" "$root/lib/ltod/ltod-worker"

for licence in llvm-22-dev liblld-22-dev libjemalloc-dev Apache-2.0; do
  grep -qi copyright "$root/share/doc/ltod/licences/$licence"
done

read -ra flags <<<"$(PKG_CONFIG_PATH=$root/lib/pkgconfig pkg-config --cflags --libs ltod)"
clang "$HERE/Inputs/user.c" "${flags[@]}" -o user
expect pkg-config "$(LD_LIBRARY_PATH=$root/lib ./user primes.o)" count_primes

CC=clang cmake -S "$HERE/Inputs" -B out -G Ninja -DCMAKE_PREFIX_PATH="$root"
cmake --build out
expect CMake "$(out/user collatz.o)" collatz_steps

# offers WORD...: what bash offers for the last word of `ltod WORD...`.
offers() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  bash -c 'source "$0"; COMP_WORDS=(ltod "$@") COMP_CWORD=$#
    _ltod ltod "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' \
    "$root/share/bash-completion/completions/ltod" "$@"
}
expect commands "$(offers stat)" 'status stats'
expect options "$(offers stats --js)" --json
expect operands "$(offers cache pr)" prune

for command in $(offers ''); do
  [[ $command == -* ]] || grep -Eq '^(\.B[RI]? "?|\\fB)'"$command\b" "$root/share/man/man1/ltod.1" ||
    fail "the man page lacks the command $command"
done
for program in "$root"/bin/*; do
  test -s "$root/share/man/man1/${program##*/}.1"
done

ltod stop
rm -r moved
