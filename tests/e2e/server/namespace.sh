# shellcheck shell=bash
# The server is another host: a network namespace at the far end of a veth pair.
# REQUIRES: network-namespaces
if [[ ! ${IN_NAMESPACE-} ]]; then
  IN_NAMESPACE=1 exec unshare --map-root-user --net bash -Eeuo pipefail -c \
    "$BASH_EXECUTION_STRING" "$0" "$@"
fi
# shellcheck source=tests/e2e/server/support/server.sh
source "$HERE/support/server.sh"

# Runs a command on the far host, whose address is 192.0.2.2.
cat >far-host <<'SH'
#!/bin/bash -e
ip link add far type veth peer name near netns "$1"
ip address add 192.0.2.2/24 dev far
ip link set far up
exec "${@:2}"
SH
chmod +x far-host
start_server 192.0.2.2 unshare --net ./far-host $$
ip address add 192.0.2.1/24 dev near
ip link set near up

new_program -g
expect_quiet_link
distribute_and_compare
expect "links on the server" "$(on_server counter links)" 2
