# shellcheck shell=bash
# 64 links that start at once get one daemon, and each job runs once.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
links=()
for n in {1..64}; do
  link_program "app$n" &
  links+=($!)
done
for link in "${links[@]}"; do
  wait "$link"
done
expect "links" "$(counter links)" 64
expect "modules compiled" "$(counter compiled)" 4
expect "different outputs" "$(md5sum app* | cut -c-32 | sort -u | wc -l)" 1
expect "daemons" "$(pgrep -cf -- "ltod-daemon.*--dir=$LTOD_DIR( |\$)")" 1
