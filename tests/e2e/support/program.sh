# shellcheck shell=bash
# A small program of four modules, for tests of the daemon and its cache.

# make_program: writes and compiles it. main imports from scale and offset, and
# nothing imports from report.
make_program() {
  echo 'int scale(int x) { return 3 * x; }' >scale.c
  echo 'static int calls; int offset(int x) { return x + ++calls; }' >offset.c
  cat >report.c <<'END'
#include <stdio.h>
__attribute__((noinline)) void report(int x) { printf("%d\n", x); }
END
  cat >main.c <<'END'
int scale(int), offset(int);
void report(int);
int main(int argc, char **argv) { report(offset(scale(argc + 4))); }
END
  thin_cc "$@" main.c scale.c offset.c report.c
}

# link_program OUTPUT ARGUMENT...: links it, and checks what it prints.
link_program() {
  ltod_link main.o scale.o offset.o report.o -o "$@"
  expect "output of $1" "$("./$1")" 16
}

# make_endless: makes endless.o, whose backend runs until the test ends it: its
# assembly takes hours to expand.
make_endless() {
  cat >endless.c <<'END'
int main(void) { __asm__(".rept 100000\n.rept 100000\n.set count, 1\n.endr\n.endr"); }
END
  thin_cc endless.c
}

# make_spin: makes spin.o, a second such module. Link it with -Wl,-u,spin.
make_spin() {
  sed 's/main/spin/' endless.c >spin.c
  thin_cc spin.c
}

# hold_core: starts a daemon with one core, and an endless link that takes it.
# Other links then wait, with their inputs sent, until free_core.
hold_core() {
  make_endless
  LTOD_CORES=1 setsid clang -O2 -flto=thin -fuse-ld=ltod endless.o -o endless &>/dev/null &
  core_holder=$!
  eventually busy_worker endless.c >/dev/null
}

free_core() {
  kill -KILL -- -"$core_holder"
}

# busy_worker MODULE: prints the worker that is compiling that source file.
busy_worker() {
  ltod top --json | jq -er --arg name "$1" '.jobs[] | select(.module == $name) | .pid'
}

# status_is FIELD VALUE: the daemon's status has that value.
status_is() {
  [[ $(ltod status --json | jq -r ".$1") == "$2" ]]
}

# is_gone PID: the process has ended.
is_gone() {
  [[ $(ps -o state= -p "$1") != [!Z] ]]
}

# worker_pids: prints the workers of the daemon.
worker_pids() {
  pgrep -P "$(daemon_pid)"
}
