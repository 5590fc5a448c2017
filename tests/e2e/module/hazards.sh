# shellcheck shell=bash
# Cases in which a placeholder or a skipped import could show.
# shellcheck source=tests/e2e/module/support/common.sh
source "$HERE/support/common.sh"
export LTOD_VERIFY=1

# A warning has the real line and name, also on a hit.
for blank in "" $'\n\n'; do
  cat >frame.c <<END
${blank}void use(char *);
__attribute__((noinline)) static int big(void) { char b[999]; use(b); return *b; }
int small(void) { return big(); }
END
  echo 'int small(void); int other(void) { return small(); }' >other.c
  thin_cc -g -fPIC -fvisibility=protected -Wframe-larger-than=500 frame.c other.c
  counting ltod_link -shared frame.o other.o -o frame.so 2>warning
  name=$(llvm-nm -j frame.so | grep '^big')
  expect_match warning "$(<warning)" "frame.c:$((${#blank} + 2)):.*'$name'"
done
expect_reuse warning 2 1

# Assembly turns a promoted name into data, where it cannot be replaced.
cat >named.c <<'END'
static int counter;
__attribute__((noinline)) void spell(void) {
  __asm__(".pushsection .spelling,\"a\"\n.asciz \"%c0\"\n.popsection" : : "i"(&counter));
}
int next(void) { return ++counter; }
END
echo 'int next(void); void spell(void); int main(void) { spell(); return next() - 1; }' >caller.c
thin_cc -fno-pic named.c caller.c
ltod_link -no-pie named.o caller.o -o named
expect_match "a name in data" "$(llvm-readelf -p .spelling named)" \
  "$(llvm-nm -j named | grep '^counter\.llvm')"

# A header changes, but only one of the modules that have it is compiled again.
# Its lines then move for that module alone.
for version in -gdwarf-4 -gdwarf-5; do
  echo 'static inline int mix(int x) { return x * x + 3; }' >mix.h
  printf '#include "mix.h"\nint one(int x) { return mix(x); }\n' >library.c
  printf '#include "mix.h"\nint one(int);\n' >main.c
  echo 'int main(int n, char **v) { return one(n) / mix(n + 1); }' >>main.c
  thin_cc "$version" main.c library.c
  ltod_link main.o library.o -o program
  sed -i '1i // A new first line.' mix.h
  thin_cc "$version" library.c
  counting ltod_link main.o library.o -o program
  expect "$version: skipped imports" "$skips" 0
  expect_same_as_lld
done

# A source has the addresses of labels, so LLVM reads more of it than is imported.
write_sources 0
cat >>library.c <<'END'
__attribute__((used)) int jump(int way) {
  static void *const labels[] = {&&left, &&right};
  goto *labels[way];
left:
  return printf("left");
right:
  return 2;
}
END
for blank in "" "1i // A new first line."; do
  sed -i "$blank" library.c
  thin_cc -g main.c library.c
  counting ltod_link main.o library.o -o program
done
expect_reuse labels 2 1
expect_same_as_lld

# A module's position names its .dwo file.
write_sources 0
thin_cc -g -gsplit-dwarf main.c library.c
ltod_link -g -gsplit-dwarf library.o main.o -o program
rm -rf program*
ltod_link -g -gsplit-dwarf main.o library.o -o program
expect_same_as_lld -g -gsplit-dwarf

# A sample profile finds its lines in a function that has moved.
cat >profile <<'END'
main:90000:1000
 2: clamp:80000
  1: 1000
  2: 1000 trace:1000
  3: 1000
END
edit_and_relink -gline-tables-only -fprofile-sample-use=profile
expect_reuse "sample profile" 1 1
expect_same_as_lld -gline-tables-only -fprofile-sample-use=profile

# Both stores of the atom group start a statement, around code from another file.
# On line 7 that code shares their row.
for line in 6 7 8; do
  cat >atoms.ll <<END
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
define void @atoms(ptr %p) !dbg !3 {
  store volatile i32 0, ptr %p, !dbg !DILocation(line: 2, scope: !3)
  store volatile i32 1, ptr %p, !dbg !DILocation(line: 7, scope: !3, atomGroup: 1, atomRank: 1)
  store volatile i32 2, ptr %p, !dbg !DILocation(line: $line, scope: !4, inlinedAt: !5)
  store volatile i32 3, ptr %p, !dbg !DILocation(line: 7, scope: !3, atomGroup: 1, atomRank: 1)
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "atoms.c", directory: "")
!3 = distinct !DISubprogram(name: "atoms", file: !2, line: 1, unit: !1, type: !6, spFlags: DISPFlagDefinition, keyInstructions: true)
!4 = distinct !DISubprogram(name: "other", file: !DIFile(filename: "other.h", directory: ""), line: 1, unit: !1, type: !6, spFlags: DISPFlagDefinition, keyInstructions: true)
!5 = distinct !DILocation(line: 3, scope: !3)
!6 = !DISubroutineType(types: !{})
END
  opt --thinlto-bc atoms.ll -o atoms.o
  counting ltod_link -shared atoms.o -o atoms.so
  expect_reuse "an atom group around line $line" $((line > 6)) 0
  lld_link -shared atoms.o -o stock.so
  cmp stock.so atoms.so
done
