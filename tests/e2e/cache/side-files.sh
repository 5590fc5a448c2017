# shellcheck shell=bash
# Every link leaves the right .dwo files. One that is right already is not written
# again, though it gets a new time stamp for make.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program -g -gsplit-dwarf
link() {
  link_program app -g -gsplit-dwarf
}
link
cp -r app-dwo sound
llvm-dwarfdump app-dwo/* | grep -c DW_TAG_compile_unit | grep -x 4

rm app-dwo/1.dwo
printf xx | dd of=app-dwo/2.dwo bs=1 seek=70 conv=notrunc status=none
echo >>app-dwo/3.dwo
touch -d 2001-01-01 app-dwo/4.dwo
ln app-dwo/4.dwo same-file
link
diff -r sound app-dwo
[[ app-dwo/4.dwo -ef same-file ]] || fail "a sound file was written again"
[[ app-dwo/4.dwo -nt main.c ]] || fail "a sound file kept its time stamp"

# Damage to the store's copy shows although the daemon knows the entry.
rm -r app-dwo
for entry in "$LTOD_DIR"/v1/objects/*; do
  printf xx | dd of="$entry" bs=1 seek=$(($(stat -c %s "$entry") - 200)) conv=notrunc status=none
done
link
diff -r sound app-dwo
