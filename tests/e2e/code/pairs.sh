# shellcheck shell=bash
# A function whose body stays the same must not get its old code when something
# that it can see changes. Each change is also shown to alter lld's code.
# shellcheck source=tests/e2e/code/support/code.sh
source "$HERE/support/code.sh"
export LTOD_VERIFY=1

cat >base.ll <<'END'
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

@data = external global i32
@thread = external thread_local global i32
@block = external hidden global [16 x i8], align 1
@text = private constant [24 x i8] c"twenty-four bytes of it."
@kept = global ptr null

declare void @callee()
declare double @sqrx(double) memory(none) nounwind

define internal void @inner() noinline nounwind {
  call void @callee()
  ret void
}

define double @subject(ptr %out, double %x, i128 %wide) nounwind {
  store volatile i32 1, ptr @data
  store volatile i32 2, ptr @thread
  call void @llvm.memset.p0.i64(ptr @block, i8 0, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr @text, i64 24, i1 false)
  call void @inner()
  %quotient = udiv i128 1000, %wide
  store i128 %quotient, ptr %out
  %root = call double @sqrx(double %x)
  ret double %root
}

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 8, !"cf-protection-branch", i32 1}
!2 = !{i32 1, !"unused", i32 1}
END

# With no optimization, only code generation can see the change.
flags=(-shared -nostdlib -O0)

# link SED-SCRIPT: links the changed module both ways, and prints lld's code.
link() {
  sed "$1" base.ll | opt -module-summary -module-hash -o module.o
  ltod_link "${flags[@]}" module.o data.o -o ours.so
  lld_link "${flags[@]}" module.o data.o -Wl,--save-temps -o lld.so
  llvm-objdump -dr --no-addresses lld.so.lto.module.o
}

echo 'char block[16];' | clang -fPIC -c -x c - -o data.o
link '' | cksum >seen
counting link 's/@kept/@renamed/' >/dev/null
expect "reused after a change that no function sees" "$reused" 2

while read -r change; do
  link "$change" | cksum >>seen
  [[ -z $(sort seen | uniq -d) ]] || fail "'$change' gives no new code"
done <<'END'
s/external global i32/hidden global i32 0/
s/external global i32/hidden global i32 0, code_model "large"/
s/align 1$/align 16/
s/external thread_local/external thread_local(initialexec)/
s/twenty-four bytes of it/twenty-four other bytes/
s/private constant/private global/
s/declare void @callee()/& nonlazybind/
s/sqrx/sqrt/
s/@kept = global ptr null/@kept = global ptr @inner/
s/define internal void/define void/
s/"cf-protection-branch"/"other"/
s/"unused"/"RtLibUseGOT"/
s/"unused", i32 1/"override-stack-alignment", i32 64/
END
