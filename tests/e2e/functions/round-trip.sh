# shellcheck shell=bash
# The IR codec gives back each function that it takes, and refuses what it lacks.

count=0
for source in "$HERE"/Inputs/{variety.c,classes.cpp} "$HERE"/../code/Inputs/gallery.{c,cpp}; do
  for flags in "-O0" "-O3 -g -march=haswell" "-O2 -g -fstrict-vtable-pointers"; do
    read -ra flags <<<"$flags"
    thin_cc -w -Wno-dynamic-exception-spec "${flags[@]}" "$source" -o $((++count)).o
  done
done
expect_match "round trip" "$("$BUILD/tests/round-trip" ./*.o)" '^[0-9]{3,} functions came back'

llvm-as -o unknown.bc <<'END'
declare void @call()
declare i32 @personality(...)
define void @opcode() personality ptr @personality {
  invoke void @call() to label %done unwind label %clean
clean:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
define void @type(target("unknown") %value) { ret void }
define void @scope(ptr %p) {
  store atomic i8 0, ptr %p syncscope("unknown") seq_cst, align 1
  ret void
}
define void @node() {
  call void @call(), !unknown !DISubrange(count: 1)
  ret void
}
END
expect "unknown kinds" "$("$BUILD/tests/round-trip" unknown.bc)" \
  "0 functions came back, 4 have no encoding"
