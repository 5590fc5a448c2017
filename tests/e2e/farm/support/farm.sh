# shellcheck shell=bash
# Starts a real farm on loopback, and a proxy that injects faults.
# shellcheck source=tests/e2e/farm/support/common.sh
source "$SOURCE/tests/e2e/farm/support/common.sh"

# install_server NAME: prints the folder of that server's programs.
install_server() {
  "$SOURCE/tests/e2e/farm/install-server" "$1" "$SOURCE/build/$1" >&2 &&
    echo "$SOURCE/build/$1"
}

# Each action appends a line to ./executions. Where that is permitted, it then
# runs with its own inputs as the root directory, as on a bare machine.
write_launcher() {
  local bare="unshare --map-root-user --root=."
  unshare --map-root-user --root=/ true 2>/dev/null || bare=
  [[ $(ldd "$BUILD/lib/ltod/ltod-worker") != *asan* ]] || bare=
  printf '#!/bin/bash\necho >>%q\n[[ ! -e %q ]] || source %q\nexec %s "$@"\n' \
    "$PWD/executions" "$PWD/before-action" "$PWD/before-action" "$bare" >launcher
  chmod +x launcher
  : >executions
}

executions() {
  wc -l <executions
}

# start_farm [FLAG...]: starts justbuild, and sets farm_port, farm_pid and LTOD_REMOTE.
# shellcheck disable=SC2120
start_farm() {
  local justbuild
  justbuild=$(install_server justbuild)
  write_launcher
  rm -f farm.json
  in_background "$justbuild/justbuild" execute --compatible --log-limit 0 \
    --local-build-root "$PWD/farm" --info-file farm.json \
    --local-launcher "$(jq -nc --arg path "$PWD/launcher" '[$path]')" "$@" \
    2>farm.log
  farm_pid=$!
  disown # So that the shell says nothing when a test kills it.
  eventually test -s farm.json
  farm_port=$(jq .port farm.json)
  export LTOD_REMOTE=grpc://127.0.0.1:$farm_port farm_pid
}

# start_proxy: points LTOD_REMOTE at a proxy of the farm. A first link goes past
# it, as it would be slow to carry the worker.
start_proxy() {
  new_program
  LTOD_JOBS=0 expect_quiet_link
  inject none
  in_background "$HERE/support/proxy.py" \
    "$SOURCE/daemon/farm/reapi/reapi.proto" "$farm_port"
  eventually test -s proxy.port
  LTOD_REMOTE=grpc://127.0.0.1:$(<proxy.port)
}

# inject FAULT: names a function of proxy.py, and starts counting calls anew.
inject() {
  echo "$1" >fault
  : >calls
  : >requests
}

# with_fault FAULT: makes one new backend meet the fault.
with_fault() {
  inject "$1"
  new_program
}

# calls METHOD: how often the proxy has been asked for it.
calls() {
  grep -cx "$1" calls || true
}

# has_called METHOD COUNT
has_called() {
  [[ $(calls "$1") == "$2" ]]
}

# has_stored COUNT: the proxy has kept that many results.
has_stored() {
  has_called stored "$1"
}
