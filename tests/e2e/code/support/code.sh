# shellcheck shell=bash
# What the tests of code reuse share.

# counting COMMAND...: runs a link, and sets `reused` and `compiled` to the
# numbers of functions whose machine code it reused and generated.
counting() {
  local before after
  before=$(code_counters)
  "$@"
  after=$(code_counters)
  export reused=$((${after% *} - ${before% *}))
  export compiled=$((${after#* } - ${before#* }))
}

code_counters() {
  ltod stats --json | jq -r '"\(.code_reused // 0) \(.code_compiled // 0)"'
}
