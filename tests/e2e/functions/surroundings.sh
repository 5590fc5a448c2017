# shellcheck shell=bash
# A function is not reused where something around it leads to other code.
# shellcheck source=tests/e2e/functions/support/common.sh
source "$HERE/support/common.sh"

split-file "$HERE/Inputs/surroundings.txt" parts
for version in A B; do
  mkdir "$version"
  for part in parts/*.ll; do
    name=$(basename "$part" .ll)
    sed "s/^;$version //; s/@subject/@$name/" "$part" |
      opt -mtriple="$(clang -dumpmachine)" -module-summary -module-hash \
        -o "$version/$name.o"
  done
done

# The second version meets the results of the first.
for version in A B; do
  link_like_lld -shared "$version"/*.o
  for part in parts/*.ll; do
    name=$(basename "$part" .ll)
    code_of --section=".text.$name" ours/object* >"$version/$name.s" 2>/dev/null
  done
done

for listing in A/*.s; do
  if cmp -s "$listing" "B/${listing#A/}"; then
    fail "both versions of $listing have the same code"
  fi
done
