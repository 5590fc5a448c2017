# shellcheck shell=bash
# Input past a stated limit is refused by name, within little memory.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

make_program
link_program app
pid=$(daemon_pid)
little_memory() (
  ulimit -d 500000
  "$@"
)

cp scale.o huge.o
truncate -s 2001M huge.o
# mold itself would map the whole file as data.
LTOD_LINKER=bfd expect_failure 'huge\.o.*2000 MiB' \
  little_memory ltod_link main.o huge.o -o huge
rm huge.o

echo 'int main(void) { __asm__(".include \"1.s\""); }' >nest.c
thin_cc nest.c
for depth in {1..70}; do
  echo ".include \"$((depth + 1)).s\"" >"$depth.s"
done
expect_failure 'nest\.o: included files nest too deeply' ltod_link nest.o -o nest
: >60.s
ltod_link nest.o -o nest
echo '.include "1.s"' >2.s
expect_failure '[12]\.s: files include others more than 10000 times' \
  ltod_link nest.o -o nest

# A header that claims too much is enough for the daemon to hang up.
python3 - <<'END'
import os, socket, struct

os.chdir(os.environ["LTOD_DIR"] + "/v1")
for greeting, size in ((b"", 16385), (struct.pack("<IHHB", 1, 1, 1, 0x90), 2**31)):
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.settimeout(60)
        daemon.connect("socket")
        daemon.sendall(greeting + struct.pack("<IHH", size, 1, 3 if greeting else 1))
        while daemon.recv(4096):
            pass
END
link_program app
expect "daemon" "$(daemon_pid)" "$pid"
