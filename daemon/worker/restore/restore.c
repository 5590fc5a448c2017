#include "daemon/worker/restore/restore.h"

#include "daemon/worker/restore/dwarf.h"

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
        !elf_holds_relocs(section) &&
        lookup_next_name(dwarf->lookup, section->data, &found))
      return error_set(err, "section %s has a symbol's name in its data",
                       section->name);
  }
  return 0;
}

static int restore_file(struct dwarf *dwarf, bool has_debug_values,
                        struct span *file, struct arena *arena,
                        struct error *err) {
  if (elf_parse(*file, dwarf->arena, &dwarf->elf, err) < 0 ||
      (has_debug_values && dwarf_restore(dwarf, err) < 0) ||
      restore_names(dwarf, err) < 0)
    return -1;
  *file = arena_take(arena, elf_write(&dwarf->elf));
  return 0;
}

// A DWO id needs no change: LLVM hashes no lines or checksums into it.
int restore_files(const struct real_values *values, struct compiled *files,
                  struct arena *arena, struct error *err) {
  bool has_debug_values = values->files.count;
  if (!values->names.count && !has_debug_values)
    return 0;
  auto_lookup lookup;
  lookup_init(&lookup, values);
  g_autoptr(arena_t) scratch = arena_new();
  __attribute__((cleanup(dwarf_fini))) struct dwarf split = {.arena = scratch,
                                                             .lookup = &lookup};
  __attribute__((cleanup(dwarf_fini))) struct dwarf object = split;
  if (!statements_decide(files->line_steps, &lookup, scratch,
                         &object.statements))
    return error_set(err, "cannot tell where statements start");
  if (files->dwo.size) {
    if (restore_file(&split, has_debug_values, &files->dwo, arena, err) < 0)
      return -1;
    object.split = &split;
  }
  return restore_file(&object, has_debug_values, &files->object, arena, err);
}
