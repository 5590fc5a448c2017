# shellcheck shell=bash
# A farm behind TLS that asks for a client certificate.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/farm/support/farm.sh
source "$HERE/support/farm.sh"
new_certificate farm IP:127.0.0.1
new_certificate client DNS:client
start_farm --tls-server-cert farm.pem --tls-server-key farm.key \
  --tls-ca-cert client.pem
export LTOD_JOBS=0 LTOD_REMOTE=grpcs://127.0.0.1:$farm_port
export LTOD_REMOTE_CERT=client.pem LTOD_REMOTE_KEY=client.key

new_program
LTOD_REMOTE_CA=client.pem expect_one_warning "the farm failed.*[Hh]andshake"
expect "actions on a farm that is not trusted" "$(executions)" 0

new_program
LTOD_REMOTE_CA=farm.pem LTOD_REMOTE_INSTANCE=remote-execution \
  LTOD_REMOTE_PLATFORM="pool=links, OSFamily=linux, " expect_quiet_link
expect actions "$(executions)" 1
