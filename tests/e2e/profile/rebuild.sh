# shellcheck shell=bash
# When one function's samples change, only the modules that have it are rebuilt.
# shellcheck source=tests/e2e/profile/support/common.sh
. "$HERE/support/common.sh"

for n in 0 1 2 3; do
  cat >part$n.c <<END
extern volatile int sink;
__attribute__((noinline)) void part$n(int n) {
  if (n > $n)
    sink = n;
  else
    sink *= 7;
}
END
done
echo 'volatile int sink; void part0(int), part1(int), part2(int), part3(int);
int main(int n, char **v) { part0(n), part1(n), part2(n), part3(n); }' >main.c

# write_profile TAKEN OTHER: these are the counts of the branches of part2.
write_profile() {
  printf 'part%s:2100:1000\n 1: 1000\n 2: 900\n 4: 100\n' 0 1 3 >profile.txt
  printf 'part2:%s:%s\n 1: %s\n 2: %s\n 4: %s\n' $((2 * ($1 + $2))) \
    $(($1 + $2)) $(($1 + $2)) "$1" "$2" >>profile.txt
  llvm-profdata merge --sample --extbinary profile.txt -o indexed
}

# rebuilt PROFILE: links, and prints how many modules were compiled.
rebuilt() {
  ltod stats --zero >/dev/null
  ltod_link "${objects[@]}" -fprofile-sample-use="$1"
  counter compiled
}

write_profile 900 100
compile_for_samples
for profile in profile.txt indexed; do
  write_profile 900 100
  expect "$profile at first" "$(rebuilt $profile)" 5
  write_profile 200 3000
  expect "$profile after a change" "$(rebuilt $profile)" 1
  same_code_as_lld -fprofile-sample-use=$profile
done

# That holds when the compiler puts each profile's summary into every module.
for counts in '900 100' '200 3000'; do
  # shellcheck disable=SC2086
  write_profile $counts
  thin_cc -gline-tables-only -fprofile-sample-use=indexed "${objects[@]/%.o/.c}"
  count=$(rebuilt indexed)
done
expect 'after compiling again' "$count" 1
