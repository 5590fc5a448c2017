# shellcheck shell=bash
# A link takes free tokens from a jobserver, and returns them however it ends.
# shellcheck source=tests/e2e/link/support/common.sh
source "$HERE/support/common.sh"

export LTOD_CORES=3
for i in 1 2 3 4; do c_file "part$i.c" "part$i() { return $i; }"; done

mkfifo tokens
exec 7<>tokens
printf xy >&7
take_tokens() { read -rt 60 -n 2 -u 7 taken && fold -w1 <<<"$taken" | sort | xargs; }

MAKEFLAGS="-j3 --jobserver-auth=7,7" ltod_link -shared part?.o
expect "tokens after a link" "$(take_tokens)" "x y"
# With no token free, the link still has its own slot.
MAKEFLAGS="-j3 --jobserver-auth=fifo:$PWD/tokens" ltod_link -O1 -shared part?.o

# These jobs would run for hours, so the link holds the tokens until it dies.
for i in 1 2 3; do
  c_file "slow$i.c" "slow$i() {
    __asm__(\".rept 9999\n.rept 9999\n.rept 9999\n.endr\n.endr\n.endr\"); }"
done
printf xy >&7
MAKEFLAGS="-j3 --jobserver-auth=fifo:$PWD/tokens" \
  setsid ld.ltod -m elf_x86_64 -shared slow?.o &
link=$!
no_token_free() { ! read -rt 0 -u 7; }
eventually no_token_free
kill -KILL -- -$link
expect "tokens after a kill" "$(take_tokens)" "x y"
