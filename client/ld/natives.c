#include "client/ld/natives.h"

#include "client/ld/peek.h"
#include "common/formats/bitcode.h"
#include "common/formats/elf_file.h"

static void note_common(struct command *command, GHashTable *commons,
                        const char *name, const Elf64_Sym *symbol) {
  struct plugin_config *config = &command->config;
  size_t position = GPOINTER_TO_SIZE(g_hash_table_lookup(commons, name));
  if (!position) {
    name = arena_text(command->arena, span_of_text(name));
    list_push(command->arena, config->commons,
              (struct native_common){name, symbol->st_size, symbol->st_value});
    g_hash_table_insert(commons, (char *)name,
                        GSIZE_TO_POINTER(config->commons.count));
    return;
  }
  struct native_common *known = &config->commons.at[position - 1];
  known->size = MAX(known->size, symbol->st_size);
  known->alignment = MAX(known->alignment, symbol->st_value);
}

static void examine(struct command *command, GHashTable *commons,
                    struct span object) {
  struct elf_file native;
  if (!elf_file_open(object, &native))
    return;
  // mold offers no fat object to a plugin.
  if (command->config.uses_fat_objects &&
      command->config.linker != LINKER_MOLD && bitcode_find(object).size) {
    command->has_bitcode = true;
    return;
  }
  struct elf_symbol_table symbols = elf_file_symbols(&native);
  for (size_t i = symbols.first_global; i < symbols.count; i++) {
    Elf64_Sym symbol;
    const char *name = elf_file_symbol(&symbols, i, &symbol);
    if (symbol.st_shndx == SHN_COMMON)
      note_common(command, commons, name, &symbol);
    else if (symbol.st_shndx == SHN_ABS)
      list_push(command->arena, command->config.absolute,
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
        examine(command, commons,
                inputs[i].size
                    ? span_of(file.data + inputs[i].offset, inputs[i].size)
                    : file);
  }
}
