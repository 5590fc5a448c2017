# shellcheck shell=bash
# Importers hit under devirtualization and control flow integrity, which run
# before the unit is made.
# UNSUPPORTED: sanitize
# shellcheck source=tests/e2e/module/support/common.sh
source "$HERE/support/common.sh"
export LTOD_VERIFY=1

cat >shape.h <<'END'
struct Shape { virtual int sides(int) const = 0; };
Shape *make();
int twice(int);
END
cat >main.cpp <<'END'
#include "shape.h"
int main(int count, char **) { return twice(make()->sides(count)) - 10; }
END

for flag in -fwhole-program-vtables -fsanitize=cfi; do
  flags=(-g -fno-rtti -fvisibility=hidden -fno-sanitize-ignorelist "$flag")
  for blank in "" $'\n\n'; do
    cat >library.cpp <<END
#include "shape.h"$blank
namespace {
struct Square : Shape { int sides(int more) const override { return 4 + more; } };
Square square;
}
__attribute__((noinline)) Shape *make() { return &square; }
int twice(int x) { return 2 * x; }
END
    thin_cc "${flags[@]}" main.cpp library.cpp
    counting ltod_link "${flags[@]}" main.o library.o -o program
    ./program
  done
  expect_reuse "$flag" 2 0
  expect_same_as_lld "${flags[@]}"
done
