# shellcheck shell=bash
# Code laid out by a profile is reused with its hot and cold sections and its
# call graph, and is not reused for other counts.
# shellcheck source=tests/e2e/code/support/code.sh
source "$HERE/support/code.sh"
export LTOD_VERIFY=1

# link TAKEN NOT-TAKEN CONSTANT: the first two weigh a branch in `busy`.
link() {
  opt -module-summary -module-hash -o module.o <<END
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
declare void @one()
declare void @other()
define void @busy(i1 %which) !prof !{!"function_entry_count", i64 9000} {
  br i1 %which, label %left, label %right, !prof !{!"branch_weights", i32 $1, i32 $2}
left:
  call void @one()
  ret void
right:
  call void @other()
  ret void
}
define i32 @idle() !prof !{!"function_entry_count", i64 0} {
  ret i32 $3
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !{
  !{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 18000},
  !{!"MaxCount", i64 9000}, !{!"MaxInternalCount", i64 9000},
  !{!"MaxFunctionCount", i64 9000}, !{!"NumCounts", i64 4},
  !{!"NumFunctions", i64 2},
  !{!"DetailedSummary", !{!{i32 990000, i64 100, i32 1}, !{i32 999999, i64 1, i32 2}}}}}
END
  counting ltod_link -shared -nostdlib module.o -Wl,-Map=map -o library.so
}

link 8999 1 1
link 8999 1 2
expect "after an edit of idle" "$reused $compiled" "1 1"
expect_match "sections" "$(cat map)" '\.text\.hot\.busy'
expect_match "sections" "$(cat map)" '\.text\.unlikely\.idle'
link 1 8999 2
expect "after a change of weights" "$reused $compiled" "1 1"
