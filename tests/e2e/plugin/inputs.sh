# shellcheck shell=bash
# Archives, fat objects and constructors behave as they do with LLVMgold.
# shellcheck source=tests/e2e/plugin/support/common.sh
source "$HERE/support/common.sh"

for name in one two idle; do
  cat >$name.cpp <<END
#include <cstdio>
inline const char *first_copy() { static const char *text = "$name"; return text; }
__attribute__((constructor)) static void start() { std::puts("$name starts"); }
const char *$name() { return first_copy(); }
END
done
cat >main.cpp <<'END'
#include <cstdio>
const char *one(), *two();
int main() { std::printf("%s %s\n", two(), one()); }
END
for lto in thin full; do
  thin_cc -flto=$lto -fPIC main.cpp one.cpp two.cpp idle.cpp
  rm -f lib*.a
  llvm-ar rcs libparts.a idle.o one.o two.o
  llvm-ar rcsT libthin.a one.o two.o
  everywhere runs_like_llvmgold main.o libparts.a -rdynamic
  everywhere runs_like_llvmgold main.o libthin.a
  under "mold gold" runs_like_llvmgold main.o -Wl,--start-lib idle.o two.o one.o -Wl,--end-lib
done

c_file main.c 'main() { return from_gcc(7); } from_clang() { return 6; }'
echo 'int from_clang(void); int from_gcc(int x) { return x * from_clang(); }' >fat.c
gcc -O2 -flto -ffat-lto-objects -c fat.c
gcc-ar rc libfat.a fat.o
everywhere exits 42 main.o fat.o
everywhere exits 42 main.o libfat.a

c_file fat.c 'from_gcc(x) { return x * from_clang(); }' -ffat-lto-objects
everywhere exits 42 main.o fat.o

c_file twin.c 'from_clang() { return 1; }'
everywhere expect_failure from_clang ltod_link main.o fat.o twin.o
c_file foreign.c 'from_gcc(x) { return x; }' --target=aarch64-linux-gnu
everywhere expect_failure 'foreign.o is bitcode for aarch64' ltod_link main.o foreign.o
