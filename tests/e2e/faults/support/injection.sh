# shellcheck shell=bash
# Makes the Nth system call of a kind fail, or kill its caller, for each N.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

# The link reads a file by name, and writes side files.
echo 'int seven(void) { __asm__(".include \"nop.s\""); return 7; }' >seven.c
echo 'int seven(void); int main(void) { return seven() - 7; }' >main.c
echo nop >nop.s
thin_cc -g -gsplit-dwarf main.c seven.c
link=(timeout 60 clang -O2 -g -gsplit-dwarf -flto=thin -fuse-ld=ltod main.o seven.o -o out/app)
mkdir out
"${link[@]}"
cp -r out sound

# link_or_fail LABEL REGEX [COMMAND...]: the link, run by the command, is right,
# or it fails with a message that matches.
link_or_fail() {
  rm -rf out/*
  if "${@:3}" "${link[@]}" 2>errors; then
    diff -r sound out || fail "$1: the output is wrong"
  else
    (($? != 124)) || fail "$1: the link hangs"
    expect_match "$1" "$(<errors)" "$2"
  fi
}

# expect_sound_store LABEL: the fault has left nothing that harms the next link.
expect_sound_store() {
  expect "damaged entries after $1" "$(ltod cache verify --json | jq .removed_entries)" 0
  rm -rf out/*
  LTOD_FALLBACK=0 "${link[@]}"
  diff -r sound out || fail "$1: the next link is wrong"
}

# for_each_call STEP CALLS:FAULT...: runs `try LABEL STRACE-COMMAND...` for each
# N. All of them take minutes, so by default N goes up in steps.
for_each_call() {
  local step=$((${LTOD_TEST_THOROUGH:-0} ? 1 : $1)) injection n
  for injection in "${@:2}"; do
    for ((n = 1; ; n += step)); do
      try "$injection $n" strace -f -qq -o trace -e "trace=${injection%%:*}" \
        -e "inject=$injection:when=$n"
      grep -qE 'INJECTED|SIGKILL' trace || break
    done
    ((n > 1)) || fail "$injection was never injected"
  done
}
