# shellcheck shell=bash
# What assembly includes is keyed, however its name is put together and however
# deep it lies.
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

cat >main.c <<'END'
#include <stdio.h>
extern const char text[];
int main(void) {
  __asm__(".pushsection .rodata\n.macro embed name\n.include \"\\name\\().s\"\n"
          ".endm\ntext: embed outer\n.byte 0\n.popsection");
  puts(text);
}
END
echo '.incbin "inner.txt"' >outer.s
printf one >inner.txt
for mode in thin full; do
  thin_cc -flto=$mode main.c
  for text in one two one; do
    printf %s $text >inner.txt
    ltod_link main.o -o app
    expect "text with $mode LTO" "$(./app)" $text
  done
done
expect "modules compiled" "$(counter compiled)" 4
rm inner.txt
expect_failure 'inner\.txt' ltod_link main.o -o app
