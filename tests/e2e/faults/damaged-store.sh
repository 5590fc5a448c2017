# shellcheck shell=bash
# Truncated, flipped and swapped files in the store are misses that heal.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program sound
damage() {
  local files
  mapfile -t files < <(find "$LTOD_DIR/v1" -type f -size +0 | sort)
  for file in "${files[@]}"; do
    case $1 in
    truncate) truncate -s $(($(stat -c %s "$file") / 2)) "$file" ;;
    flip) printf '\xa5\x5a' | dd of="$file" bs=1 seek=9 conv=notrunc status=none ;;
    swap) [[ $file == "${files[0]}" ]] || cp "${files[0]}" "$file" ;;
    esac
  done
}
for kind in truncate flip swap; do
  link_program settled
  damage $kind
  link_program $kind
  cmp sound $kind
  link_program healed
  cmp sound healed
done

# An object alone, while the daemon remembers it as sound.
link_program settled
object=$(find "$LTOD_DIR/v1/objects" -type f | head -n 1)
printf 'xx' | dd of="$object" bs=1 seek=70 conv=notrunc status=none
link_program object
cmp sound object
