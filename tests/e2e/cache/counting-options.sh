# shellcheck shell=bash
# Some of LLVM's options count events for the life of a process. What earlier
# jobs counted must not reach a later one.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

export LTOD_CORES=1
for option in -import-cutoff=2 -opt-bisect-limit=150; do
  make_program
  link_program earlier "-Wl,-mllvm,$option" 2>/dev/null
  make_program -fno-omit-frame-pointer
  link_program warm "-Wl,-mllvm,$option" 2>/dev/null
  LTOD_DIR=$PWD/cache$option link_program clean "-Wl,-mllvm,$option" 2>/dev/null
  cmp warm clean
done
