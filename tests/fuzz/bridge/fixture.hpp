// What the fuzzers of the codecs share. A fuzzer's input is a list of changes
// to a valid encoding, which takes it deeper than bytes of its own would go.
#pragma once

#include "daemon/worker/bridge/api/config.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

#include <csetjmp>

namespace ltod {

constexpr const char *FIXTURE = R"(
target triple = "x86_64-pc-linux-gnu"
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
declare i32 @other(i32, ptr)
declare i32 @personality(...)
declare void @llvm.assume(i1)
define i32 @f(i32 %n, ptr %p, <4 x float> %v) uwtable personality ptr @personality !dbg !3 {
entry:
  %slot = alloca {i32, double}
  #dbg_value(i32 %n, !4, !DIExpression(), !5)
  %small = icmp ult i32 %n, 99
  call void @llvm.assume(i1 %small)
  %w = fmul <4 x float> %v, <float 1.0, float 2.0, float 3.0, float 4.0>
  %s = shufflevector <4 x float> %w, <4 x float> %v, <4 x i32> <i32 0, i32 5, i32 2, i32 7>
  store <4 x float> %s, ptr %p, !tbaa !6
  store {i32, double} {i32 1, double 2.0}, ptr %slot
  switch i32 %n, label %loop [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %out]
a:
  %old = atomicrmw add ptr getelementptr (i8, ptr @table, i64 4), i32 %n seq_cst
  br label %loop
b:
  %pair = cmpxchg ptr @table, i32 0, i32 %n seq_cst monotonic
  %got = extractvalue {i32, i1} %pair, 0
  #dbg_value(!DIArgList(i32 %n, i32 %got), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !5)
  br label %loop
c:
  store i32 ptrtoint (ptr @table to i32), ptr @table
  br label %loop
loop:
  %i = phi i32 [%n, %entry], [%old, %a], [%got, %b], [7, %c], [%next, %again]
  %next = invoke range(i32 0, 9) i32 @other(i32 %i, ptr align 8 %slot) to label %again unwind label %pad, !dbg !5
again:
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %out
pad:
  %thrown = landingpad {ptr, i32} catch ptr @table
  resume {ptr, i32} %thrown
out:
  ret i32 %n
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", file: !2, line: 1, unit: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "n", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 2, scope: !3)
!6 = !{!7, !7, i64 0}
!7 = !{!"float", !{!"root"}, i64 0}
)";

inline std::unique_ptr<llvm::Module> parseFixture(llvm::LLVMContext &context) {
  context.setDiscardValueNames(false);
  llvm::SMDiagnostic complaint;
  auto module = llvm::parseAssemblyString(FIXTURE, complaint, context);
  if (!module) {
    complaint.print("fixture", llvm::errs());
    abort();
  }
  return module;
}

// Each three bytes of `changes` are a position and a new byte.
inline std::vector<uint8_t> changed(span valid,
                                    llvm::ArrayRef<uint8_t> changes) {
  std::vector<uint8_t> bytes(valid.data, valid.data + valid.size);
  for (; changes.size() >= 3; changes = changes.drop_front(3))
    bytes[((changes[0] << 8) | changes[1]) % bytes.size()] = changes[2];
  return bytes;
}

// A worker ends on a malformed encoding. Here that returns false.
inline bool survives(llvm::function_ref<void()> read) {
  static std::jmp_buf refused;
  llvm::remove_fatal_error_handler();
  // NOLINTBEGIN(cert-err52-cpp): LLVM is built without exceptions.
  llvm::install_fatal_error_handler(
      [](void *, const char *, bool) { std::longjmp(refused, 1); });
  if (setjmp(refused))
    return false;
  // NOLINTEND(cert-err52-cpp)
  read();
  return true;
}

} // namespace ltod
