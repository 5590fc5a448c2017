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

# A header that claims too much is enough for the daemon to hang up. A request
# that breaks off in its inputs is answered.
python3 - <<'END'
import os, socket, struct


def frame(kind, body, size=0):
    return struct.pack("<IHH", size or len(body), 1, kind) + body


def converse(request, until=None):
    with socket.socket(socket.AF_UNIX) as daemon:
        daemon.settimeout(60)
        daemon.connect("socket")
        daemon.sendall(request)
        heard = b""
        while not (until and until in heard) and (more := daemon.recv(4096)):
            heard += more
        assert not until or until in heard, heard


os.chdir(os.environ["LTOD_DIR"] + "/v1")
hello = frame(1, b"\x90")
converse(frame(1, b"", 16385))
converse(hello + frame(3, b"", 2**31))
converse(hello + frame(3, b"\x94\xa0\xa0\x90\x92\x01\x01"), b"malformed link_request")
END
link_program app
expect "daemon" "$(daemon_pid)" "$pid"
