# shellcheck shell=bash
# An importer reads the variable that it names, in whatever
# order the edited file now defines them.

cat >main.c <<'END'
#include <stdio.h>
const char *left_first(void), *left_last(void), *right_first(void), *right_last(void);
void overwrite(const char *);
int main(int count, char **words) {
  if (count > 1) overwrite(words[1]);
  printf("%s %s\n", left_last(), right_first());
}
END
cat >other.c <<'END'
#include <stdio.h>
const char *left_first(void), *right_last(void);
__attribute__((destructor)) static void end(void) { printf("%s %s\n", left_first(), right_last()); }
END

left='left.first = text; left.last = text + 1;'
right='right.first = text + 2; right.last = text + 3;'
for debug in -g0 -g; do
  for stores in "$left $right" "$right $left"; do
    # The compiler splits each struct into variables, in the order of these uses.
    cat >library.c <<END
static struct { const char *first, *last; } left = {"a", "b"}, right = {"c", "d"};
__attribute__((noinline)) void overwrite(const char *text) { $stores }
const char *left_first(void) { return left.first; }
const char *left_last(void) { return left.last; }
const char *right_first(void) { return right.first; }
const char *right_last(void) { return right.last; }
END
    thin_cc "$debug" main.c other.c library.c
    ltod_link main.o other.o library.o -o program
    expect "$debug, $stores" "$(./program | xargs)" "b c a d"
  done
done
