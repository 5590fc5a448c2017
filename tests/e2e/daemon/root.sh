# shellcheck shell=bash
# A link by root leaves nothing in the home of the user who ran sudo.
# REQUIRES: root
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
install -d -o 65534 home work
export LTOD_FALLBACK=1
expect "default cache" \
  "$(env -u LTOD_DIR -u XDG_CACHE_HOME HOME="$PWD/home" ltod status --json | jq -r .dir)" \
  ~root/.cache/ltod
HOME=$PWD/home LTOD_DIR=$PWD/home/cache link_program app 2>errors
SUDO_UID=65534 LTOD_DIR=$PWD/work/cache link_program app 2>>errors
expect "warnings" "$(grep -c "warning: .*another user's folder" errors)" 2
expect "files of root" "$(find home work -user 0)" ""

# Without sudo it is a container's mounted folder.
LTOD_FALLBACK=0 LTOD_DIR=$PWD/work/cache link_program app

# A user whom the system does not know has no home, and hears that once.
chmod 777 .
mkdir -p copy/lib/ltod
cp "$BUILD/bin/ld.ltod" copy
setpriv --reuid=54321 --regid=54321 --clear-groups env -u HOME -u LTOD_DIR -u XDG_CACHE_HOME \
  copy/ld.ltod -shared scale.o -o homeless.so 2>errors
expect "lines of '$(<errors)'" "$(wc -l <errors)" 1
expect_match "warning" "$(<errors)" 'warning: .*set LTOD_DIR'
