# shellcheck shell=bash
# Every kind of machine code is reused, and gives the object that LLVM writes
# unaided: LTOD_VERIFY compiles again with no replay, and compares the bytes.
# shellcheck source=tests/e2e/code/support/code.sh
source "$HERE/support/code.sh"
export LTOD_VERIFY=1

# build EDIT FLAG...: the edit adds a function, and moves every line.
build() {
  local source
  for source in gallery.c gallery.cpp; do
    {
      echo -e "$1" | sed "s/NAME/added_to_${source#*.}/"
      cat "$HERE/Inputs/$source"
    } >"$source"
  done
  thin_cc "${@:2}" gallery.c -o c.o
  thin_cc "${@:2}" -std=c++14 gallery.cpp -o cpp.o
  counting ltod_link "${@:2}" c.o cpp.o -lstdc++ -o program
}

while read -r -a flags; do
  build '' "${flags[@]}"
  ((compiled >= 20)) || fail "${flags[*]}: only $compiled were compiled"
  build '__attribute__((used)) static int NAME(int x) {\nreturn x;\n}' "${flags[@]}"
  expect "${flags[*]}: compiled after the edit" "$compiled" 2
  ((reused >= 20)) || fail "${flags[*]}: only $reused were reused"
  if [[ ${flags[*]} != *-shared* ]]; then
    expect "${flags[*]}: output" "$(./program)" -644244807
  fi
done <<'END'
-g
-fno-pic -no-pie -Oz -gdwarf-4 -gsplit-dwarf -fno-omit-frame-pointer
-fPIC -shared -g -march=skylake-avx512 -fcf-protection -fstack-protector-all -fno-plt
-O0 -gline-tables-only -fstack-clash-protection
END
