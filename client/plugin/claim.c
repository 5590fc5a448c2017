// Claims the inputs that have bitcode, and reports their symbols to the linker.
#include "client/plugin/plugin.h"

#include "common/base/mapping.h"
#include "common/formats/bitcode.h"

#include <elf.h>
#include <unistd.h>

static bool may_have_bitcode(const struct plugin *plugin,
                             const struct ld_plugin_input_file *file) {
  uint8_t magic[BITCODE_MAGIC_BYTES];
  if (pread(file->fd, magic, sizeof magic, file->offset) != sizeof magic)
    return false;
  // A fat object that comes too late for LTO still has its native code.
  return bitcode_has_magic(span_of(magic, sizeof magic)) ||
         (plugin->config.uses_fat_objects && !plugin->has_run &&
          memcmp(magic, ELFMAG, SELFMAG) == 0);
}

// Leaves `bitcode` empty if the file has none. Otherwise it stays mapped.
static enum ltod_status find_bitcode(struct plugin *plugin,
                                     const struct ld_plugin_input_file *file,
                                     struct span *bitcode) {
  size_t size = (size_t)file->filesize;
  const void *view = NULL;
  // mold offers only what it takes for IR, and keeps its own mapping to the
  // end.
  if (plugin->config.linker == LINKER_MOLD &&
      plugin->calls.get_view(file->handle, &view) == LDPS_OK) {
    *bitcode = span_of(view, size);
    return LTOD_OK;
  }
  if (!may_have_bitcode(plugin, file))
    return LTOD_OK;
  g_autoptr(GBytes) mapping =
      mapping_of_range(file->fd, (uint64_t)file->offset, size);
  if (!mapping)
    return plugin_fail(plugin, "cannot read %s: %m", file->name);
  *bitcode = bitcode_find(span_of_bytes(mapping));
  if (bitcode->size)
    arena_take(plugin->arena, g_steal_pointer(&mapping));
  return LTOD_OK;
}

static struct archive *archive_of(struct plugin *plugin, const char *path,
                                  int fd) {
  struct archive *archive = g_hash_table_lookup(plugin->archives, path);
  if (!archive) {
    archive = arena_alloc(plugin->arena, 1, sizeof *archive);
    if (!archive_open(archive, fd, path, plugin->arena))
      return NULL;
    g_hash_table_insert(plugin->archives, (char *)path, archive);
  }
  archive->fd = fd;
  return archive;
}

// Members have the names that lld gives them.
static const char *name_module(struct plugin *plugin,
                               const struct module *module, int fd) {
  if (!module->offset)
    return module->path;
  struct archive *archive = archive_of(plugin, module->path, fd);
  struct archive_member member;
  if (!archive || !archive_member_at(archive, module->offset, &member))
    member.name = "member";
  return arena_printf(plugin->arena, "%s(%s at %" G_GUINT64_FORMAT ")",
                      module->path, member.name,
                      module->offset - ARCHIVE_HEADER_BYTES);
}

static char kind_of(const struct ltod_symbol *symbol) {
  if (symbol->undefined)
    return symbol->weak ? LDPK_WEAKUNDEF : LDPK_UNDEF;
  if (symbol->common)
    return LDPK_COMMON;
  return symbol->weak ? LDPK_WEAKDEF : LDPK_DEF;
}

static struct ld_plugin_symbol describe(const struct ltod_symbol *symbol) {
  static const int visibilities[] = {[LTOD_DEFAULT] = LDPV_DEFAULT,
                                     [LTOD_HIDDEN] = LDPV_HIDDEN,
                                     [LTOD_PROTECTED] = LDPV_PROTECTED};
  return (struct ld_plugin_symbol){
      .name = (char *)symbol->name,
      .def = kind_of(symbol),
      .visibility = visibilities[symbol->visibility],
      .size = symbol->common ? symbol->common_size : 0,
      .comdat_key = (char *)symbol->comdat};
}

// With --wrap, a use of one name is a use of another. mold does not see that in
// bitcode, and none of the linkers does if the same module defines the name.
// Without such a reference, the archive member that defines the other name
// would be missing from the link.
static const char *implied_reference(struct plugin *plugin,
                                     const struct ltod_symbol *symbol) {
  unsigned traits = traits_of(plugin, symbol->name);
  bool is_mold = plugin->config.linker == LINKER_MOLD;
  if ((traits & TRAIT_WRAPPED) && (is_mold || !symbol->undefined))
    return arena_printf(plugin->arena, "__wrap_%s", symbol->name);
  if ((traits & TRAIT_REAL) && is_mold && symbol->undefined)
    return symbol->name + strlen("__real_");
  return NULL;
}

static void list_symbols(struct plugin *plugin, struct module *module) {
  const struct ltod_symbols *table = &module->table;
  text_list implied = {0};
  for (size_t i = 0; plugin->config.wrapped.count && i < table->count; i++) {
    const char *name = implied_reference(plugin, &table->symbols[i]);
    if (name)
      list_push(plugin->arena, implied, name);
  }
  list_alloc(plugin->arena, module->reported, table->count + implied.count);
  struct ld_plugin_symbol *next = module->reported.at;
  for (size_t i = 0; i < table->count; i++)
    *next++ = describe(&table->symbols[i]);
  FOR_EACH (name, implied)
    *next++ = describe(&(struct ltod_symbol){*name, .undefined = true});
}

static enum ltod_status read_module(struct plugin *plugin,
                                    struct module *module) {
  struct span data = module->bitcode;
  enum ltod_status status = plugin_open_link(plugin);
  if (status == LTOD_OK)
    status = ltod_link_open(plugin->link, module->name, data.data, data.size,
                            &module->input);
  if (status == LTOD_OK)
    status = ltod_link_symbols(plugin->link, module->input, &module->table);
  return status;
}

enum ltod_status claim_file(struct plugin *plugin,
                            const struct ld_plugin_input_file *file,
                            int *claimed) {
  struct span bitcode = {0};
  enum ltod_status status = find_bitcode(plugin, file, &bitcode);
  if (status != LTOD_OK || !bitcode.size)
    return status;
  struct module *module = arena_alloc(plugin->arena, 1, sizeof *module);
  module->path = arena_text(plugin->arena, span_of_text(file->name));
  module->offset = (uint64_t)file->offset;
  module->handle = file->handle;
  module->bitcode = bitcode;
  module->name = name_module(plugin, module, file->fd);
  if (plugin->has_run)
    return plugin_fail(plugin,
                       "%s is bitcode, but was needed only after link-time "
                       "optimization; name its symbol with -u",
                       module->name);
  bool is_native = !bitcode_has_magic(bitcode);
  status = is_native ? mold_claim_native(plugin, module)
                     : read_module(plugin, module);
  if (status != LTOD_OK)
    return status;
  if (!is_native) {
    list_symbols(plugin, module);
    list_push(plugin->arena, plugin->modules, module);
  }
  *claimed = true;
  if (plugin->calls.add_symbols(module->handle, (int)module->reported.count,
                                module->reported.at) != LDPS_OK)
    return plugin_fail(plugin, "%s: the linker rejects its symbols",
                       module->name);
  // GNU ld would keep the file open to the end.
  if (plugin->config.linker == LINKER_BFD)
    plugin->calls.release_input_file(module->handle);
  return LTOD_OK;
}
