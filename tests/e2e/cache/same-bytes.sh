# shellcheck shell=bash
# The output does not depend on the cache, nor on how many jobs run at once.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program -g
clang -O2 -g -flto=full -c offset.c
LTOD_DIR=$PWD/one LTOD_JOBS=1 link_program one-job
LTOD_CORES=8 LTOD_JOBS=8 link_program many-jobs
link_program warm
LTOD_VERIFY=1 link_program verified
for other in many-jobs warm verified; do
  cmp one-job $other
done
