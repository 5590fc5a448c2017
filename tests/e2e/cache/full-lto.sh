# shellcheck shell=bash
# A full LTO link is cached whole, and an edit shows.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program -flto=full
link_program cold
link_program warm
expect "links that hit" "$(counter link_hits)" 1
cmp cold warm
sed -i 's/3 \*/4 */' scale.c
thin_cc -flto=full scale.c
ltod_link main.o scale.o offset.o report.o -o edited
expect "output after an edit" "$(./edited)" 21
