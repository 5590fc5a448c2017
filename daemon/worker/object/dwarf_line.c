// Restores .debug_line. Only the opcodes that advance to a row are written
// again, in the way that LLVM chooses them; all others are copied.
#include "daemon/worker/object/dwarf.h"

enum {
  DW_LNS_extended = 0,
  DW_LNS_copy = 1,
  DW_LNS_advance_pc = 2,
  DW_LNS_advance_line = 3,
  DW_LNS_const_add_pc = 8,
  DW_LNS_fixed_advance_pc = 9,
  DW_LNE_end_sequence = 1,
};

// LLVM encodes every program with these parameters.
enum {
  LINE_BASE = -5,
  LINE_RANGE = 14,
  OPCODE_BASE = 13,
  CONST_ADD_PC = (UINT8_MAX - OPCODE_BASE) / LINE_RANGE,
};

struct program {
  const struct lookup *lookup;
  struct rewrite *section;
  const uint8_t *operand_counts; // Of the standard opcodes, from the first.
  uint64_t placeholder;          // The line register of the old program,
  uint32_t line;                 // and of the new one.
  // The advancing opcodes since the last opcode of another kind:
  size_t advance_start;
  uint64_t address_advance;
  bool advances_line;
};

static void write_row(GByteArray *out, int64_t lines, uint64_t address) {
  bool is_far = lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE;
  if (is_far) {
    write_fixed(out, DW_LNS_advance_line, 1);
    write_sleb(out, lines);
    lines = 0;
  }
  uint64_t special = (uint64_t)(lines - LINE_BASE) + OPCODE_BASE;
  uint64_t reach = (UINT8_MAX - special) / LINE_RANGE;
  if (!lines && !address) {
    write_fixed(out, DW_LNS_copy, 1);
  } else if (address <= reach) {
    write_fixed(out, special + (address * LINE_RANGE), 1);
  } else if (address - CONST_ADD_PC <= reach) {
    write_fixed(out, DW_LNS_const_add_pc, 1);
    write_fixed(out, special + ((address - CONST_ADD_PC) * LINE_RANGE), 1);
  } else {
    write_fixed(out, DW_LNS_advance_pc, 1);
    write_uleb(out, address);
    write_fixed(out, is_far ? DW_LNS_copy : special, 1);
  }
}

static bool restore_row(struct program *program, size_t end) {
  uint32_t line = 0;
  if (!lookup_line(program->lookup, program->placeholder, &line))
    return false;
  write_row(rewrite_replace(program->section, program->advance_start, end),
            (int64_t)line - program->line, program->address_advance);
  program->line = line;
  return true;
}

static void skip_operands(struct program *program, struct reader *in,
                          unsigned opcode) {
  if (opcode == DW_LNS_extended) {
    uint64_t size = read_uleb(in);
    if (read_fixed(in, 1) == DW_LNE_end_sequence)
      program->placeholder = program->line = 1;
    read_skip(in, size - 1);
  } else if (opcode == DW_LNS_fixed_advance_pc) {
    read_skip(in, 2);
  } else {
    for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
      read_uleb(in);
  }
}

// Adds up an opcode that only advances. False if it is of another kind.
static bool read_advance(struct program *program, struct reader *in,
                         unsigned opcode) {
  if (opcode == DW_LNS_advance_line) {
    program->placeholder += (uint64_t)read_sleb(in);
    program->advances_line = true;
  } else if (opcode == DW_LNS_advance_pc) {
    program->address_advance += read_uleb(in);
  } else if (opcode == DW_LNS_const_add_pc) {
    program->address_advance += CONST_ADD_PC;
  } else {
    return false;
  }
  return true;
}

static bool restore_program(struct program *program, struct reader *in) {
  program->placeholder = program->line = 1;
  program->advance_start = in->at;
  while (reader_more(in)) {
    unsigned opcode = (unsigned)read_fixed(in, 1);
    if (read_advance(program, in, opcode))
      continue;
    if (opcode >= OPCODE_BASE) {
      unsigned special = opcode - OPCODE_BASE;
      program->placeholder +=
          (uint64_t)((int)(special % LINE_RANGE) + LINE_BASE);
      program->address_advance += special / LINE_RANGE;
    }
    if (opcode >= OPCODE_BASE || opcode == DW_LNS_copy) {
      if (!restore_row(program, in->at))
        return false;
    } else if (program->advances_line) {
      return false; // Copying that would leave a placeholder's distance.
    } else {
      skip_operands(program, in, opcode);
    }
    program->advance_start = in->at;
    program->address_advance = 0;
    program->advances_line = false;
  }
  return !in->failed;
}

static void restore_checksums(struct program *program,
                              const struct reader *files) {
  struct occurrence found = {.end = files->at};
  while (lookup_next_checksum(program->lookup, span_of(files->data, files->end),
                              &found))
    span_append(rewrite_replace(program->section, found.start, found.end),
                found.real);
}

static bool restore_table(struct program *program, struct reader *in) {
  uint64_t version = read_fixed(in, 2);
  if (version < 2 || version > 5)
    return false;
  read_skip(in, version == 5 ? 2 : 0); // The sizes of addresses and segments.
  struct reader header = read_unit(in);
  read_skip(&header, version >= 4 ? 3 : 2); // Instruction sizes and is_stmt.
  int8_t line_base = (int8_t)read_fixed(&header, 1);
  uint64_t line_range = read_fixed(&header, 1);
  uint64_t opcode_base = read_fixed(&header, 1);
  program->operand_counts = header.data + header.at;
  if (!read_skip(&header, opcode_base - 1) || header.failed)
    return false;
  restore_checksums(program, &header);
  // A .dwo file has only headers, and those list no opcodes.
  return !reader_more(in) ||
         (line_base == LINE_BASE && line_range == LINE_RANGE &&
          opcode_base == OPCODE_BASE && restore_program(program, in));
}

bool dwarf_restore_lines(struct dwarf *dwarf,
                         const struct elf_section *section) {
  struct rewrite *rewrite = dwarf_rewrite(dwarf, section);
  struct reader tables = reader_of(section->data);
  while (reader_more(&tables)) {
    size_t start = tables.at;
    struct reader in = read_unit(&tables);
    struct program program = {.lookup = dwarf->lookup, .section = rewrite};
    if (!restore_table(&program, &in))
      return false;
    rewrite_end_unit(rewrite, start, in.end);
  }
  return true;
}
