#include "client/ld/lazy.h"

#include "client/ld/libcalls.h"
#include "client/ld/peek.h"
#include "common/base/mapping.h"
#include "common/formats/symbol_table.h"

static void note_definition(struct command *command, const char *name) {
  if (libcalls_contain(name))
    list_push(command->arena, command->libcalls, name);
}

// Reads the definitions of bitcode that no archive index lists. Returns whether
// it has any.
static bool read_definitions(struct command *command, GBytes *mapping) {
  struct bitcode bitcode;
  struct ltod_symbols table;
  struct error ignored;
  if (!mapping ||
      bitcode_read(span_of_bytes(mapping), &bitcode, &ignored) < 0 ||
      symbol_table_read(bitcode.symbol_table, bitcode.string_table,
                        command->arena, &table, &ignored) < 0)
    return false;
  bool found = false;
  for (size_t i = 0; i < table.count; i++)
    if (!table.symbols[i].undefined) {
      note_definition(command, table.symbols[i].name);
      found = true;
    }
  return found;
}

void lazy_note_file(struct command *command, const char *path) {
  g_autoptr(GBytes) mapping = peek_file(command, path);
  read_definitions(command, mapping);
}

struct members {
  struct command *command;
  member_list all;
};

static int compare_offsets(const void *offset, const void *member) {
  uint64_t a = *(const uint64_t *)offset;
  uint64_t b = ((const struct lazy_member *)member)->offset;
  return (a > b) - (a < b);
}

static void on_index_entry(void *context, const char *name, uint64_t offset) {
  struct members *members = context;
  struct lazy_member *member =
      bsearch(&offset, members->all.at, members->all.count, sizeof *member,
              compare_offsets);
  if (member) {
    member->is_indexed = true;
    note_definition(members->command, name);
  }
}

// An ar that cannot read bitcode leaves its symbols out of the index. mold does
// not use the index, but the GNU linkers would never find those members.
static void read_unindexed(const struct members *members,
                           const struct archive *archive) {
  struct command *command = members->command;
  FOR_EACH (member, members->all) {
    if (member->is_indexed)
      continue;
    g_autoptr(GBytes) mapping =
        member->own_path
            ? peek_file(command, member->own_path)
            : mapping_of_range(archive->fd, member->offset, member->size);
    if (!read_definitions(command, mapping))
      continue;
    for (enum linker i = LINKER_GOLD; i <= LINKER_BFD; i++)
      command_rule_out(command, i,
                       "the index of %s lacks its bitcode; run llvm-ranlib",
                       archive->path);
  }
}

void lazy_note_archive(struct command *command, const struct archive *archive,
                       member_list bitcode) {
  struct members members = {command, bitcode};
  if (command->has[ROLE_EXCLUDE_LIBS])
    command_rule_out(command, LINKER_GOLD,
                     "it does not apply --exclude-libs to the bitcode in %s",
                     archive->path);
  archive_walk_index(archive, on_index_entry, &members);
  read_unindexed(&members, archive);
}
