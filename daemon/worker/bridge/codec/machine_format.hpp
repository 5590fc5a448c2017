// A function's machine code as bytes: all that LLVM's AsmPrinter, with its
// DWARF and exception writers, reads of a finished x86-64 MachineFunction. For
// C++.
//
//   code        = definitions body
//   body        = frame block-count constants jump-tables block* exceptions
//                 variables answers
//   block       = flags alignment [address] successors instruction*
//   instruction = opcode flags location operand-count [allocated-type] operand*
//
// All numbers are LEB128. Constants, globals and metadata are references, as in
// a result of ir_format.hpp, so the bytes hold no name of a global and
// no line. The definitions are of those that code generation made.
#pragma once

#include "daemon/worker/bridge/codec/ir_writer.hpp"

#include <llvm/CodeGen/MachineFunction.h>

namespace ltod::code {

// `key` has just described the function's IR, and code generation has numbered
// its atom groups from `first_new_group`. Returns false if the function holds
// something that the format does not.
bool write(const llvm::MachineFunction &machine, FunctionWriter &key,
           uint64_t first_new_group, Bytes &out);

// Fills an empty function, whose IR has the same description as the original's.
// Returns false if the result would not be printed exactly as the original.
bool read(span code, const Entities &entities, uint64_t first_new_group,
          llvm::MachineFunction &machine);

// What the target tells the DWARF writer about the frame. It decides from some
// private state, so a restored function must be shown to answer in the same
// way.
llvm::SmallVector<int64_t, 16>
frame_answers(const llvm::MachineFunction &machine);

enum FrameFlag : uint8_t {
  FRAME_VARIABLE_SIZE = 1 << 0,
  FRAME_ADDRESS_TAKEN = 1 << 1,
  FRAME_OPAQUE_ADJUSTMENT = 1 << 2,
  FRAME_CALLS_EH_RETURN = 1 << 3,
  FRAME_CALLS_UNWIND_INIT = 1 << 4,
  FRAME_BASE_IS_CFA = 1 << 5, // The stack pointer moves within the body.
};

enum BlockFlag : uint8_t {
  BLOCK_LANDING_PAD = 1 << 0,
  BLOCK_ADDRESS_TAKEN = 1 << 1,
  BLOCK_IR_ADDRESS_TAKEN = 1 << 2,
  BLOCK_NEEDS_LABEL = 1 << 3,
  BLOCK_ASM_GOTO_TARGET = 1 << 4,
};

// LLVM's own flags follow these.
enum InstructionFlag : uint8_t {
  INSTRUCTION_INVARIANT_LOAD = 1 << 0, // Stands for the memory operands.
  INSTRUCTION_ALLOCATES = 1 << 1,
};
constexpr unsigned INSTRUCTION_FLAG_BITS = 2;

// An operand starts with its kind, or for a register with OPERAND_REGISTER and
// flags.
enum OperandFlag : uint8_t {
  OPERAND_DEFINES = 1 << 0,
  OPERAND_IMPLICIT = 1 << 1,
  OPERAND_UNDEFINED = 1 << 2,
  OPERAND_LAST_USE = 1 << 3, // Dead or killed.
  OPERAND_REGISTER = 1 << 6,
};

} // namespace ltod::code
