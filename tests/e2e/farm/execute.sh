# shellcheck shell=bash
# Backends run on a real farm, whose action cache other installations share.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
start_farm
export LTOD_JOBS=0

new_program -g
expect_quiet_link
expect "actions of a cold link" "$(executions)" 3
expect "jobs that the farm ran" "$(counter farm.executed)" 3

# An edit runs what it changes, and sends neither the worker nor other modules.
sent=$(counter farm.sent_bytes)
new_program -g
expect_quiet_link
expect "actions after an edit" "$(executions)" 4
(($(counter farm.sent_bytes) - sent < 20000)) || fail "an edit sent too much"

# Another installation, with an empty store and the bitcode elsewhere.
mkdir -p copy/lib elsewhere
cp -r "$BUILD/bin" copy/
cp -r "$BUILD/lib/ltod" copy/lib/
cp main.o twice.o sum.o elsewhere/
(
  unset LTOD_JOBS
  export PATH=$PWD/copy/bin:$PATH LTOD_DIR=$PWD/second-cache
  ltod_link "$PWD"/elsewhere/{main,twice,sum}.o -o second
  expect "hits of the second installation" "$(counter farm.cache_hits)" 3
  ltod stop
)
rm -r copy
cmp second reference
expect "actions of the second installation" "$(executions)" 4

# Files that a backend reads and writes travel with its action.
cat >data.c <<'C'
__asm__(".section .rodata\n.incbin \"data.bin\"\n.text");
C
touch data.bin
thin_cc data.c
for text in first second; do
  echo "$text marker" >data.bin
  expect_quiet_link data.o
  grep -q "$text marker" program
done
ltod_link -g -gsplit-dwarf main.o twice.o sum.o -o split
mv split split-dwo elsewhere/
locally ltod_link -g -gsplit-dwarf main.o twice.o sum.o -o split
cmp split elsewhere/split
diff -r split-dwo elsewhere/split-dwo

printf 'main:9000:10\n 2: 3000\nsum:9000:3000\n 3: 3000\n' >profile.txt
expect_quiet_link -fprofile-sample-use=profile.txt

# So do the code generation of full LTO, and lld's backends.
before=$(executions)
echo 'int main(void) { return 0; }' | clang -O2 -flto -c -xc - -o full.o
ltod_link full.o -o program
locally ltod_link full.o -o reference
cmp program reference
(($(executions) > before)) || fail "full LTO stayed here"
before=$(executions)
distribute_and_compare
expect "actions for lld" $(($(executions) - before)) 3

# A fault in the input is no fault of the farm's.
echo 'void bad(void) { __asm__("nonsense"); }' >bad.c
thin_cc bad.c
expect_failure "invalid instruction mnemonic" \
  ltod_link main.o twice.o sum.o bad.o -Wl,-u,bad -o bad
expect failures "$(counter farm.failures)" 0

# With local cores allowed, a job this small is not worth sending. Its importer
# comes to the unit that the farm has made, which is in the store.
unset LTOD_JOBS
{ echo; cat "$HERE/Inputs/twice.c"; echo 'int unused(void) { return 1; }'; } >twice.c
thin_cc -g twice.c
LTOD_JOBS=0 expect_quiet_link
before=$(executions)
ltod stats --zero >/dev/null
sed -i 's/return 1/return 2/; 1s/^/\n/' twice.c
thin_cc -g twice.c
expect_quiet_link
expect "actions for small jobs" "$(executions)" "$before"
(($(counter module_hits) >= 1)) || fail "the farm's unit was not reused"
