# shellcheck shell=bash
# A job that takes too much memory fails its link by name. One that only has
# much data waits until it fits.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

# The length of this vector is damaged below, so that reading it takes 4 GiB.
length=$((0x2A5A5A5))
cat >damaged.ll <<END
target triple = "$(clang -dumpmachine)"
target datalayout = "$(clang -S -emit-llvm -xc /dev/null -o - | grep -oP 'datalayout = "\K[^"]*')"
define void @spread(<1 x i8> %one) {
  %many = shufflevector <1 x i8> %one, <1 x i8> poison, <$length x i32> zeroinitializer
  ret void
}
END
opt -passes=verify --module-summary --module-hash damaged.ll -o damaged.o
python3 - $length <<'END'
import pathlib, sys


def vbr6(number):
    chunks = [number >> shift & 31 | (32 if shift < 25 else 0) for shift in range(0, 30, 5)]
    return "".join(f"{chunk:06b}" for chunk in reversed(chunks))


path = pathlib.Path("damaged.o")
data = path.read_bytes()
bits = f"{int.from_bytes(data, 'little'):b}".replace(vbr6(int(sys.argv[1])), vbr6(2**30 - 1))
path.write_bytes(int(bits, 2).to_bytes(len(data), "little"))
END
make_program
expect_failure 'damaged\.o: the bitcode seems to be damaged' \
  ltod_link -shared scale.o damaged.o -o damaged.so
link_program app

# One worker plans this link and compiles it, and reads the module only once.
ltod stop
head -c 150M /dev/urandom >large.bin
printf 'const unsigned char large[] = {\n#embed "large.bin"\n};' >large.c
thin_cc -w large.c
LTOD_CORES=1 ltod_link -shared large.o -o large.so
rm large.*

ltod stop
echo 'char table[1 << 30] = {1};' >table.c
thin_cc table.c
LTOD_JOB_MEMORY=300M expect_failure 'table\.o: the job passed the job_memory limit of 300' \
  ltod_link -shared table.o -o table.so

ltod stop
head -c 8M /dev/urandom >data.bin
for name in one two; do
  cat >$name.c <<END
const unsigned char ${name}_data[] = {
#embed "data.bin"
};
void $name(void) { __asm__(".rept 100000\n.rept 100000\n.set count, 1\n.endr\n.endr"); }
END
done
thin_cc -w one.c two.c
LTOD_CORES=2 LTOD_MEMORY=250M \
  setsid clang -O2 -flto=thin -fuse-ld=ltod -shared one.o two.o -o data.so &>/dev/null &
one_runs_and_one_waits() {
  status_is running_jobs 1 && status_is queued_jobs 1
}
eventually one_runs_and_one_waits
kill -KILL -- -$!
