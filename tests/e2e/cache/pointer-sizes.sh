# shellcheck shell=bash
# LLVM keeps the size of addresses in the first debug info that a process writes.
export LTOD_CORES=1
links=0

echo 'int count; int next(void) { return ++count; }' >next.c
for lto in thin full; do
  for target in i386 x86_64 i386; do
    flags=(--target="$target-linux-gnu" -g -fPIC -flto="$lto" )
    echo "int other_$((++links));" >>next.c
    thin_cc "${flags[@]}" next.c
    LTOD_VERIFY=1 ltod_link "${flags[@]}" -shared -nostdlib next.o -o ours
    lld_link "${flags[@]}" -shared -nostdlib next.o -o theirs
    cmp ours theirs
  done
done

# The same for a worker whose first job is to verify a cached link.
ltod stop
LTOD_VERIFY=1 ltod_link "${flags[@]}" -shared -nostdlib next.o -o ours
ltod_link -g -fPIC -shared next.c -o ours
lld_link -g -fPIC -shared next.c -o theirs
cmp ours theirs
