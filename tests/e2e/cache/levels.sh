# shellcheck shell=bash
# Each link stops at the first cache that has its answer, also after a restart
# and wherever the files lie.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program cold
expect "modules compiled" "$(counter compiled)" 4
link_program warm
expect "links that hit" "$(counter link_hits)" 1

ltod stop
mkdir elsewhere
cp main.o offset.o report.o scale.o elsewhere
ltod_link elsewhere/{main,scale,offset,report}.o -o moved
expect "links that hit after a restart" "$(counter link_hits)" 2
cmp cold warm
cmp cold moved

sed -i 's/"%d/"%i/' report.c
thin_cc report.c
link_program edited
expect "modules compiled after an edit" "$(counter compiled)" 5
expect "backends that hit" "$(counter backend_hits)" 3

# An input of the same size and time stamp is still another input.
cp -p scale.o old.o
for factor in {5..99..2}; do # Sizes vary with the module's hash.
  echo "int scale(int x) { return $factor * x; }" >scale.c
  thin_cc scale.c
  [[ $(stat -c %s scale.o) != "$(stat -c %s old.o)" ]] || break
done
touch -r old.o scale.o
expect "size of the new object" "$(stat -c %s scale.o)" "$(stat -c %s old.o)"
ltod_link main.o scale.o offset.o report.o -o replaced
expect "output of the replaced input" "$(./replaced)" $((5 * factor + 1))
