# shellcheck shell=bash
# What one link has set for itself does not hold for later ones. A daemon sheds
# what it can, and makes way for a link that is less limited than its starter.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link=(clang -O2 -flto=thin -fuse-ld=ltod main.o scale.o offset.o report.o -o app)

describe() {
  grep -E '^(Cpus_allowed|SigBlk|Umask):' "/proc/$1/status"
  cat "/proc/$1"/{limits,oom_score_adj}
  ps -o ni=,cls= -p "$1"
  ionice -p "$1"
}

"${link[@]}"
plain=$(describe "$(daemon_pid)")
cp app first
first_core=$(taskset -cp $$ | grep -oE ': [0-9]+' | cut -c3-)
while read -ra limited; do
  ltod stop
  rm -r "$LTOD_DIR"
  "${limited[@]}" "${link[@]}"
  cmp app first
  "${link[@]}"
  pid=$(daemon_pid)
  expect "daemon after ${limited[*]}" "$(describe "$pid")" "$plain"
  "${limited[@]}" "${link[@]}"
  expect "daemon after ${limited[*]} again" "$(daemon_pid)" "$pid"
done <<END
prlimit --as=4000000000
prlimit --data=4000000000
prlimit --cpu=1000
prlimit --fsize=1000000000
prlimit --stack=8000000
prlimit --nofile=64
prlimit --nofile=64: --stack=1000000:
taskset -c $first_core
nice -n 19
chrt --idle 0
chrt --batch 0
ionice -c idle
ionice -c best-effort -n 7
choom -n 1000 --
env --block-signal --ignore-signal=HUP,INT,PIPE,TERM
END

# A daemon that somebody has asked for keeps the limits that it was given.
ltod stop
prlimit --cpu=1000 ltod start
pid=$(daemon_pid)
"${link[@]}"
expect "started daemon" "$(daemon_pid)" "$pid"

# Of the environment, only the daemon's settings reach it, with their paths
# meaning what they meant to the link.
ltod stop
echo 'cores = 3' >config
(
  umask 777
  LTOD_CONFIG=config LTOD_METRICS_FILE=metrics PASSWORD=secret "${link[@]}"
) <&- >&- 2>&-
expect "cores" "$(ltod status --json | jq .cores)" 3
expect "secrets" "$(grep -c PASSWORD "/proc/$(daemon_pid)/environ")" 0
eventually test -s metrics
