# shellcheck shell=bash
# Helpers for tests that link tiny programs under each native linker.

# unit FILE SOURCE [FLAG...]: writes a C file and compiles it to ThinLTO bitcode.
unit() {
  echo "$2" >"$1"
  thin_cc -std=gnu89 -w -fPIC "$1" "${@:3}"
}

# exits STATUS ARGUMENT...: links a program, which must exit with STATUS.
exits() {
  local status=0
  rm -f app
  ltod_link -o app "${@:2}"
  ./app || status=$?
  expect "${LTOD_LINKER:-auto}: ${*:2}" "$status" "$1"
}

# natively COMMAND...: runs the command under each native linker.
natively() {
  under "mold gold bfd" "$@"
}

# everywhere COMMAND...: the same, and under lld with ltod-dtlto.
everywhere() {
  under "mold gold bfd lld" "$@"
}

# under LINKERS COMMAND...: runs the command under each linker that is named.
under() {
  local linker
  for linker in $1; do
    if [[ $linker == lld ]]; then
      behind_lld "${@:2}"
    else
      LTOD_LINKER=$linker "${@:2}"
    fi
  done
}

behind_lld() (
  # shellcheck disable=SC2317 # The command calls it.
  ltod_link() { lld_link -fthinlto-distributor="$BUILD/bin/ltod-dtlto" "$@"; }
  "$@"
)

# refuses LINKER REASON ARGUMENT...: that linker, if forced, is refused.
refuses() {
  LTOD_LINKER=$1 expect_failure "$1 cannot do this link: .*$2" \
    ltod_link -o app "${@:3}"
}

# exported FILE REGEX: prints the matching dynamic symbols that FILE defines.
exported() {
  llvm-nm -Dj --defined-only "$1" | grep -E "$2" | LC_ALL=C sort | xargs
}

# calls_from_main NAME: prints how many calls to NAME are left in app's main.
calls_from_main() {
  llvm-objdump --disassemble-symbols=main app | grep -c "<$1>" || :
}

# linked_by: prints the linker that made app.
linked_by() {
  local notes
  notes=$(llvm-readelf -S -p .comment app)
  case $notes in
  *"mold "*) echo mold ;;
  *"LLD "*) echo lld ;;
  *gold-version*) echo gold ;;
  *) echo bfd ;;
  esac
}

# picks LINKER ARGUMENT...: that linker makes a program that exits with 4.
picks() {
  exits 4 "${@:2}"
  expect "the linker for ${*:2}" "$(linked_by)" "$1"
}
