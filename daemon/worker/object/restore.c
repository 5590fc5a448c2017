#include "daemon/worker/object/restore.h"

#include "daemon/worker/object/dwarf.h"

static int restore_names(struct dwarf *dwarf, struct error *err) {
  struct elf *elf = &dwarf->elf;
  FOR_EACH (symbol, elf->symbols)
    symbol->name =
        lookup_restore_names(dwarf->lookup, symbol->name, dwarf->arena);
  FOR_EACH (section, elf->sections) {
    section->name =
        lookup_restore_names(dwarf->lookup, section->name, dwarf->arena);
    struct occurrence found = {0};
    if (section != &elf->sections.at[elf->strings] &&
        section->type != SHT_NOBITS && section->type != SHT_RELA &&
        lookup_next_name(dwarf->lookup, section->data, &found))
      return error_set(err, "section %s has a symbol's name in its data",
                       section->name);
  }
  return 0;
}

static int restore_file(struct dwarf *dwarf, bool has_debug_values,
                        struct span *file, struct arena *arena,
                        struct error *err) {
  if (elf_parse(*file, dwarf->arena, &dwarf->elf, err) < 0)
    return -1;
  const struct elf_section *strings = elf_find(&dwarf->elf, ".debug_str");
  struct occurrence found = {0};
  bool has_debug_names = strings && strings->type == SHT_PROGBITS &&
                         lookup_next_name(dwarf->lookup, strings->data, &found);
  if (((has_debug_values || has_debug_names) &&
       dwarf_restore(dwarf, err) < 0) ||
      restore_names(dwarf, err) < 0)
    return -1;
  *file = arena_take(arena, elf_write(&dwarf->elf));
  return 0;
}

// A DWO id is a hash of its unit. LLVM's covers all but the real values.
static uint64_t salt_of(const struct real_values *values) {
  g_autoptr(GBytes) encoded = record_encode(&real_values_schema, values);
  struct digest digest = digest_fingerprint(span_of_bytes(encoded));
  uint64_t salt = 0;
  memcpy(&salt, digest.bytes, sizeof salt);
  return salt;
}

int restore_files(const struct real_values *values, struct compiled *files,
                  struct arena *arena, struct error *err) {
  if (!values->names.count && !values->files.count)
    return 0;
  auto_lookup lookup;
  lookup_init(&lookup, values);
  g_autoptr(arena_t) scratch = arena_new();
  __attribute__((cleanup(dwarf_fini))) struct dwarf split = {
      .arena = scratch,
      .lookup = &lookup,
      .id_salt = files->dwo.size ? salt_of(values) : 0};
  __attribute__((cleanup(dwarf_fini))) struct dwarf object = split;
  if (files->dwo.size) {
    if (restore_file(&split, true, &files->dwo, arena, err) < 0)
      return -1;
    object.split = &split;
  }
  return restore_file(&object, values->files.count || object.split,
                      &files->object, arena, err);
}
