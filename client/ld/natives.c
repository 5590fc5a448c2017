#include "client/ld/natives.h"

#include "client/ld/peek.h"
#include "common/formats/bitcode.h"
#include "common/formats/elf_file.h"

static void note_common(struct command *command, GHashTable *commons,
                        const char *name, const Elf64_Sym *symbol) {
  struct handover *handover = &command->handover;
  size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(commons, name));
  if (!position) {
    name = arena_text(command->arena, span_of_text(name));
    list_push(command->arena, handover->commons,
              (struct native_common){name, symbol->st_size, symbol->st_value});
    g_hash_table_insert(commons, (char *)name,
                        GSIZE_TO_POINTER(handover->commons.count));
    return;
  }
  struct native_common *known = &handover->commons.at[position - 1];
  if (symbol->st_size != known->size || symbol->st_value != known->alignment)
    command_rule_out(command, LINKER_MOLD,
                     "it does not merge the sizes of the common symbol %s",
                     name);
  known->size = MAX(known->size, symbol->st_size);
  known->alignment = MAX(known->alignment, symbol->st_value);
}

static void examine(struct command *command, GHashTable *commons,
                    const char *path, struct span object) {
  struct elf_file native;
  if (!elf_file_open(object, &native))
    return;
  if (command->handover.uses_fat_objects && bitcode_find(object).size) {
    command->has_bitcode = true;
    command_rule_out(command, LINKER_MOLD,
                     "it ignores the bitcode of fat objects, as in %s", path);
    return;
  }
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  for (size_t i = symbols.first_global; i < symbols.count; i++) {
    Elf64_Sym symbol;
    const char *name = elf_file_symbol(&symbols, i, &symbol);
    if (symbol.st_shndx == SHN_COMMON)
      note_common(command, commons, name, &symbol);
    else if (symbol.st_shndx == SHN_ABS)
      list_push(command->arena, command->handover.absolute,
                arena_text(command->arena, span_of_text(name)));
  }
}

void natives_examine(struct command *command, const struct native_input *inputs,
                     size_t count) {
  g_autoptr(GHashTable) commons = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < count;) {
    const char *path = inputs[i].path;
    g_autoptr(GBytes) mapping = peek_file(command, path);
    struct span file = mapping ? span_of_bytes(mapping) : span_of_text("");
    for (; i < count && inputs[i].path == path; i++)
      if (inputs[i].offset + inputs[i].size <= file.size)
        examine(command, commons, path,
                inputs[i].size
                    ? span_of(file.data + inputs[i].offset, inputs[i].size)
                    : file);
  }
}

static void drop_definitions(struct command *command, GHashTable *names,
                             const char *path) {
  g_autoptr(GBytes) mapping = peek_file(command, path);
  struct elf_file native;
  if (!mapping || !elf_file_open(span_of_bytes(mapping), &native))
    return;
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  for (size_t i = symbols.first_global; i < symbols.count; i++) {
    Elf64_Sym symbol;
    const char *name = elf_file_symbol(&symbols, i, &symbol);
    if (symbol.st_shndx != SHN_UNDEF)
      g_hash_table_remove(names, name);
  }
}

void natives_drop_shared_libcalls(struct command *command,
                                  text_list libraries) {
  text_list all = command->libcalls;
  if (!all.count)
    return;
  g_autoptr(GHashTable) left = g_hash_table_new(g_str_hash, g_str_equal);
  FOR_EACH (name, all)
    g_hash_table_add(left, (char *)*name);
  FOR_EACH (path, libraries)
    drop_definitions(command, left, *path);
  command->libcalls = (text_list){0};
  FOR_EACH (name, all)
    if (g_hash_table_remove(left, *name))
      list_push(command->arena, command->libcalls, *name);
}
