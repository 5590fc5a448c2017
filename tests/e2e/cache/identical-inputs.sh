# shellcheck shell=bash
# Copies of one bitcode file are modules of their own, link after link.

echo 'extern int count;
__attribute__((constructor)) static void add(void) { count++; }' >copy.c
echo 'int count; int main(void) { return count; }' >main.c
thin_cc copy.c main.c
inputs=(main.o)
for n in 1 2 3; do
  cp copy.o "copy$n.o"
  inputs+=("copy$n.o")
  ltod_link "${inputs[@]}" -o app
  ./app && fail "no constructor ran"
  expect "constructors" $? $n
done
