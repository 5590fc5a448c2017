# shellcheck shell=bash
# A link larger than the whole cache works, and the store then shrinks.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
export LTOD_CACHE_SIZE=1K
link_program first
link_program second
cmp first second
is_empty() {
  [[ -z $(find "$LTOD_DIR"/v1/{blobs,objects} -type f) ]]
}
eventually is_empty
