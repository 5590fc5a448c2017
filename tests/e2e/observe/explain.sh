# shellcheck shell=bash
# Each cause of a rebuild is told in the terms of the user.
# shellcheck source=tests/e2e/observe/support/observe.sh
source "$HERE/support/observe.sh"

make_program -g
link_program program
expect "a first link" "$(reasons main.c)" "new: no earlier link of this output is known"

link_program program
expect_match "no change" "$(ltod explain)" "Nothing was rebuilt"

echo 'int scale(int x) { return x * x - 10; } int spare(void) { return 1; }' >scale.c
thin_cc -g scale.c
link_program program
expect "an edit" "$(reasons scale.c)" "scale.c changed"
expect "an importer" "$(reasons main.c)" "imports \`scale\` from scale.c, which changed"
expect_match "the text" "$(ltod explain)" \
  'changed since link 1: scale.c.*Rebuilt \(2 of 4\):.*main.c: imports .scale. from'

sed -i '1i // A comment moves the lines.' offset.c
thin_cc -g offset.c
link_program program
expect "modules compiled for a comment" "$(rebuilt)" ""
expect_match "a comment" "$(ltod explain)" "Reused, as.*main.c: imports from offset.c"

ltod cache clear
link_program program
expect "an empty cache" "$(reasons report.c)" "evicted from the cache"

link_program program -Wl,--lto-O1 -Wl,-mllvm,-inline-threshold=9
expect_match "options" "$(reasons report.c)" \
  "^option opt-level changed from 2 to 1;.* option -inline-threshold=9 was added$"
link_program program

link_program program -Wl,--export-dynamic-symbol=spare
expect_match "an export" "$(reasons scale.c)" "the thin link's decisions changed"
link_program program

thin_cc -g ./report.c
link_program program
expect "another spelling" "$(reasons ./report.c)" "./report.c changed"

printf A >data.txt
cat >data.c <<'END'
__attribute__((used)) void hold(void) { __asm__(".incbin \"data.txt\""); }
END
thin_cc data.c
link_program program data.o
expect "another input" "$(reasons data.c)" "new: it was not in the previous link"
printf B >data.txt
link_program program data.o
expect "an included file" "$(reasons data.c)" "reads data.txt, which changed"
expect "modules compiled for it" "$(rebuilt)" data.c
sed 's/data/more/; s/hold/more/' data.c >more.c
thin_cc more.c
for text in C D; do
  printf %s "$text" | tee data.txt >more.txt
  link_program program data.o more.o
done
expect "one of two included files" "$(reasons more.c)" "reads more.txt, which changed"

printf 'main:1:1\n 0: 1\n' >samples.txt
make_program -g -fprofile-sample-use=samples.txt
for count in 100 900; do
  printf 'main:%d:1\n 0: %d\n' "$count" "$count" >samples.txt
  link_program program -Wl,--lto-sample-profile=samples.txt
done
expect_match "a profile" "$(reasons main.c)" "samples.txt \(option sample-profile\) changed"

clang -O2 -flto=full -c main.c scale.c offset.c report.c
link_program full
echo 'int scale(int x) { return x + 10; }' >scale.c
clang -O2 -flto=full -c scale.c
link_program full
expect "full LTO" "$(reasons ld-temp.o)" "scale.o changed"
