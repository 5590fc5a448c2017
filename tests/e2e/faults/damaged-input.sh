# shellcheck shell=bash
# Damaged bitcode fails its own link, by name, and the daemon goes on.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program app
pid=$(daemon_pid)
cp scale.o sound.o
size=$(stat -c %s sound.o)
link() {
  ltod_link main.o scale.o offset.o report.o -o damaged
}
for keep in 8 100 $((size / 2)); do
  head -c $keep sound.o >scale.o
  expect_failure 'scale\.o' link
done

# Damage inside the module shows only when a worker reads that part, perhaps to
# import from it. A few bytes mean nothing, or still make a module.
failures=0
for offset in $(seq 200 $((size / 12)) $((size - 400))); do
  cp sound.o scale.o
  printf '\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff' |
    dd of=scale.o bs=1 seek="$offset" conv=notrunc status=none
  if ! message=$(link 2>&1); then
    expect_match "damage at $offset" "$message" 'scale\.o'
    failures=$((failures + 1))
  fi
done
((failures >= 5)) || fail "only $failures of the damaged files failed"
cp sound.o scale.o
link_program app
expect "daemon" "$(daemon_pid)" "$pid"
