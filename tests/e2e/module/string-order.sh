# shellcheck shell=bash
# Scalar evolution orders f("a") + f("b") by the names of the strings. Those of
# promoted strings hold their modules' hashes, which any edit changes.

echo 'long f(const char *); long first(void) { return f("a"); }' >first.c
cat >sum.c <<'END'
long first(void), second(void);
void use(long);
void sum(long n) {
  long a = first(), b = second();
  for (long i = 0; i < n; i++)
    use(a + i + b);
}
END
for edit in 1 2 3 4 5 6; do
  echo "long f(const char *); long second(void) { return f(\"b\"); }
        int edit(void) { return $edit; }" >second.c
  thin_cc -fPIC -fvisibility=protected first.c second.c sum.c
  ltod_link -shared first.o second.o sum.o -o ours.so
  lld_link -shared first.o second.o sum.o -o stock.so
  cmp stock.so ours.so
  llvm-objdump --no-addresses --no-show-raw-insn --disassemble-symbols=sum stock.so |
    grep -v 'rip\|<' | sha256sum >>forms
done
expect "forms that lld gives the sum" "$(sort -u forms | wc -l)" 2
