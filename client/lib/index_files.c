// The client's part in writing index files for a distributed build.
#include "client/lib/link.h"

#include "common/base/io.h"

// An index with no modules, and the flag that tells a backend to skip its own.
// These are the little-endian words that LLVM's writeIndexToFile gives for it.
static const uint32_t skip_index[] = {
    0xdec04342, 0x00000c21, 0x0000001b, 0x1321020b, 0x00000003, 0x00000007,
    0x99080322, 0x84019120, 0x00c88e4c, 0x05328642, 0x42810a04, 0x042810a0,
    0x0000000a, 0x000020a1, 0x0000000e, 0x50cc04a3, 0x04242081, 0xa0428119,
    0x1080b610, 0x88843221, 0x84422210, 0xd3121188, 0x32211080, 0x044a4846,
    0x10c88442, 0x10839312, 0x48462211, 0x442210ca, 0x0000108c, 0x00000000,
    0x00000c5d, 0x00000002, 0x00940312, 0x00000000};

const char *index_files_module_name(struct ltod_link *link, const char *name) {
  if (!link->options.suffix_replace || !*link->options.suffix_replace)
    return name;
  g_auto(GStrv) pair = g_strsplit(link->options.suffix_replace, ";", 2);
  if (!g_str_has_suffix(name, pair[0]))
    return name;
  return arena_printf(link->arena, "%.*s%s",
                      (int)(strlen(name) - strlen(pair[0])), name, pair[1]);
}

static char *replace_prefix(const char *rule, const char *name) {
  if (!rule || !*rule)
    return g_strdup(name);
  g_auto(GStrv) pair = g_strsplit(rule, ";", 3);
  return g_str_has_prefix(name, pair[0])
             ? g_strconcat(pair[1], name + strlen(pair[0]), NULL)
             : g_strdup(name);
}

static int write_empty(struct ltod_link *link, const char *name,
                       struct error *err) {
  const struct inspect_options *inspect = &link->options.sent.inspect;
  g_autofree char *stem = replace_prefix(inspect->prefix_replace,
                                         index_files_module_name(link, name));
  g_autofree char *index = g_strconcat(stem, ".thinlto.bc", NULL);
  g_autofree char *imports = g_strconcat(stem, ".imports", NULL);
  if (io_write_file(index, span_of(skip_index, sizeof skip_index), err) < 0)
    return -1;
  return inspect->emit_imports_files
             ? io_write_file(imports, span_of_text(""), err)
             : 0;
}

int index_files_write_empty(struct ltod_link *link, struct error *err) {
  const struct inspect_options *inspect = &link->options.sent.inspect;
  if (inspect->emit != EMIT_INDEX && !inspect->emit_index_files)
    return 0;
  FOR_EACH (input, link->opened)
    if (write_empty(link, (*input)->content.name, err) < 0)
      return -1;
  return 0;
}
