// Restores .debug_line. Each row is read and written in the way that LLVM's
// MCDwarfLineTable lays it out.
#include "daemon/worker/restore/dwarf.h"

enum {
  DW_LNS_extended = 0,
  DW_LNS_copy = 1,
  DW_LNS_advance_pc = 2,
  DW_LNS_advance_line = 3,
  DW_LNS_set_file = 4,
  DW_LNS_set_column = 5,
  DW_LNS_negate_stmt = 6,
  DW_LNS_set_basic_block = 7,
  DW_LNS_const_add_pc = 8,
  DW_LNS_set_prologue_end = 10,
  DW_LNS_set_epilogue_begin = 11,
};

enum {
  DW_LNE_end_sequence = 1,
  DW_LNE_set_address = 2,
  DW_LNE_set_discriminator = 4,
};

// LLVM encodes every program with these parameters.
enum {
  LINE_BASE = -5,
  LINE_RANGE = 14,
  OPCODE_BASE = 13,
  CONST_ADD_PC = (UINT8_MAX - OPCODE_BASE) / LINE_RANGE,
};

// The registers that differ between the old program and the new.
struct registers {
  uint64_t line;
  bool is_statement;
};

struct program {
  const struct dwarf *dwarf;
  struct rewrite *section;
  struct registers old;
  struct registers new;
  uint64_t address_advance; // Since the last row of the new program.
};

// A row's opcodes come in four runs. The first and third are copied.
struct row {
  size_t start;   // The file and the column.
  size_t marks;   // The discriminator, is_stmt and basic_block.
  size_t flags;   // The other flags, and the address of a sequence's start.
  size_t advance; // The line and the address.
  uint64_t discriminator;
  bool is_step;
  bool ends_sequence;
};

static void write_advance(GByteArray *out, int64_t lines, uint64_t address) {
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

static void write_end(GByteArray *out, uint64_t address) {
  static const uint8_t end[] = {DW_LNS_extended, 1, DW_LNE_end_sequence};
  if (address == CONST_ADD_PC) {
    write_fixed(out, DW_LNS_const_add_pc, 1);
  } else if (address) {
    write_fixed(out, DW_LNS_advance_pc, 1);
    write_uleb(out, address);
  }
  span_append(out, span_of(end, sizeof end));
}

static void write_discriminator(GByteArray *out, uint64_t discriminator) {
  size_t size_at = out->len + 1;
  write_fixed(out, DW_LNS_extended, 2);
  write_fixed(out, DW_LNE_set_discriminator, 1);
  write_uleb(out, discriminator);
  out->data[size_at] = (uint8_t)(out->len - size_at - 1);
}

static bool accept(struct reader *in, uint8_t opcode) {
  return reader_more(in) && in->data[in->at] == opcode && read_skip(in, 1);
}

// Leaves `in` at the operand, and gives its size.
static bool accept_extended(struct reader *in, uint8_t opcode, size_t *size) {
  if (in->end - in->at < 3 || in->data[in->at] != DW_LNS_extended ||
      in->data[in->at + 2] != opcode)
    return false;
  *size = (size_t)in->data[in->at + 1] - 1;
  return read_skip(in, 3);
}

static bool read_advance(struct program *program, struct reader *in,
                         struct row *row) {
  size_t size = 0;
  if (accept(in, DW_LNS_advance_line))
    program->old.line += (uint64_t)read_sleb(in);
  if (accept(in, DW_LNS_const_add_pc))
    program->address_advance += CONST_ADD_PC;
  else if (accept(in, DW_LNS_advance_pc))
    program->address_advance += read_uleb(in);
  row->ends_sequence = accept_extended(in, DW_LNE_end_sequence, &size);
  if (row->ends_sequence || accept(in, DW_LNS_copy))
    return true;
  int special = (int)read_fixed(in, 1) - OPCODE_BASE;
  program->old.line += (uint64_t)((special % LINE_RANGE) + LINE_BASE);
  program->address_advance += (uint64_t)(special / LINE_RANGE);
  return special >= 0;
}

static bool read_row(struct program *program, struct reader *in,
                     struct row *row) {
  size_t size = 0;
  *row = (struct row){.start = in->at};
  if (accept(in, DW_LNS_set_file))
    read_uleb(in);
  if (accept(in, DW_LNS_set_column))
    read_uleb(in);
  row->marks = in->at;
  if (accept_extended(in, DW_LNE_set_discriminator, &size))
    row->discriminator = read_uleb(in);
  program->old.is_statement ^= accept(in, DW_LNS_negate_stmt);
  row->is_step = accept(in, DW_LNS_set_basic_block);
  row->flags = in->at;
  accept(in, DW_LNS_set_prologue_end);
  accept(in, DW_LNS_set_epilogue_begin);
  if (accept_extended(in, DW_LNE_set_address, &size))
    read_skip(in, size);
  row->advance = in->at;
  return read_advance(program, in, row) && !in->failed;
}

static bool write_row(struct program *program, const struct row *row,
                      size_t end) {
  struct statement statement = {(uint32_t)row->discriminator, true,
                                program->old.is_statement};
  const struct statements *statements = &program->dwarf->statements;
  uint32_t line = 0;
  if (!lookup_line(program->dwarf->lookup, program->old.line, &line) ||
      (row->is_step && row->discriminator - 1 >= statements->list.count))
    return false;
  if (row->is_step)
    statement = statements->list.at[row->discriminator - 1];
  if (!statement.has_row) {
    rewrite_replace(program->section, row->start, end);
    return row->start == row->marks && row->flags == row->advance;
  }
  GByteArray *out = rewrite_replace(program->section, row->marks, row->flags);
  if (statement.discriminator)
    write_discriminator(out, statement.discriminator);
  if (statement.is_statement != program->new.is_statement)
    write_fixed(out, DW_LNS_negate_stmt, 1);
  write_advance(rewrite_replace(program->section, row->advance, end),
                (int64_t)line - (int64_t)program->new.line,
                program->address_advance);
  program->new = (struct registers){line, statement.is_statement};
  program->address_advance = 0;
  return true;
}

static bool restore_sequence(struct program *program, struct reader *in) {
  program->old = program->new = (struct registers){1, true};
  program->address_advance = 0;
  struct row row;
  while (read_row(program, in, &row)) {
    if (row.ends_sequence) {
      write_end(rewrite_replace(program->section, row.advance, in->at),
                program->address_advance);
      return true;
    }
    if (!write_row(program, &row, in->at))
      return false;
  }
  return false;
}

static bool restore_program(struct program *program, struct reader *in) {
  while (reader_more(in))
    if (!restore_sequence(program, in))
      return false;
  return true;
}

static void restore_checksums(struct program *program,
                              const struct reader *files) {
  struct occurrence found = {.end = files->at};
  while (lookup_next_checksum(program->dwarf->lookup,
                              span_of(files->data, files->end), &found))
    span_append(rewrite_replace(program->section, found.start, found.end),
                found.real);
}

static bool restore_table(struct program *program, struct reader *in) {
  uint64_t version = read_fixed(in, 2);
  if (version != 4 && version != 5)
    return false;
  read_skip(in, version == 5 ? 2 : 0); // The sizes of addresses and segments.
  struct reader header = read_unit(in);
  read_skip(&header, 3); // Instruction sizes and is_stmt.
  int8_t line_base = (int8_t)read_fixed(&header, 1);
  uint64_t line_range = read_fixed(&header, 1);
  uint64_t opcode_base = read_fixed(&header, 1);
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
    struct program program = {dwarf, rewrite};
    if (!restore_table(&program, &in))
      return false;
    rewrite_end_unit(rewrite, start, in.end);
  }
  return true;
}
