# shellcheck shell=bash
# shellcheck source=tests/e2e/support/program.sh
source "$SOURCE/tests/e2e/support/program.sh"

# reasons MODULE: prints why the last link ran the job of a source file.
reasons() {
  ltod explain --json |
    jq -r --arg name "$1" \
      '[.jobs[] | select(.module == $name) | .reasons[].text] | join("; ")'
}

# rebuilt: prints the modules that the last link compiled.
rebuilt() {
  ltod explain --json |
    jq -r '[.jobs[] | select(.rung == "none") | .module] | sort | join(" ")'
}

# make_stuck: makes optimizer.o and generator.o. The C++ function stuck<int>
# keeps the optimizer, or the code generator, busy for many minutes. The first
# must be linked with STUCK_FLAG, which lets LLVM run its loop to count the trips.
# shellcheck disable=SC2034
STUCK_FLAG=-Wl,-mllvm,-scalar-evolution-max-iterations=4000000000
make_stuck() {
  cat >optimizer.cpp <<'END'
volatile unsigned char sink;
template <class T> __attribute__((noinline)) void stuck(T) {
  for (unsigned char x = 1; x != 2; x = x * x + 6)
    sink = x;
}
int main(int argc, char **) { argc > 5 ? stuck(argc) : void(); }
END
  cat >generator.cpp <<'END'
template <class T> __attribute__((noinline)) void stuck(T) {
  asm volatile(".rept 100000\n.rept 100000\n.set count, 1\n.endr\n.endr");
}
int main(int argc, char **) { stuck(argc); }
END
  thin_cc optimizer.cpp generator.cpp
}

# link_hostile: links C++ templates from files whose names are markup, escape
# sequences and bytes that are not UTF-8.
HOSTILE_NAMES=($'<img src=x onerror=document.title=1337>&amp;"\'@REPORT@.cpp'
  '</script><!--<script>.cpp' $'\e[2J\a\xff\xc2\x9b\nx.cpp')
link_hostile() {
  local index
  mkdir '<'
  for index in 0 1 2; do
    cat >"${HOSTILE_NAMES[index]}" <<END
volatile int sink$index;
template <class T, int N> struct Box {
  __attribute__((noinline)) static void fill() {
#pragma unroll
    for (int i = 0; i < 600; i++)
      sink$index = sink$index * i + N;
  }
};
void part$index() { Box<Box<char *, 1>, $index>::fill(); }
END
    thin_cc "${HOSTILE_NAMES[index]}" -o "$index.o" 2>/dev/null
  done
  echo 'void part0(), part1(), part2(); int main() { part0(), part1(), part2(); }' >main.cpp
  thin_cc main.cpp
  ltod_link main.o 0.o 1.o 2.o -o '<b>out'
}
