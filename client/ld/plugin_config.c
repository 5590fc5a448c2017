#include "client/ld/plugin_config.h"

#include "common/base/io.h"
#include "common/formats/response_file.h"

#define F(name) FIELD(native_common, name)
static SCHEMA(native_common, F(name), F(size), F(alignment));
#undef F

#define F(name) FIELD(plugin_config, name)
#define L(name) FIELD_LIST(plugin_config, name)
static SCHEMA(plugin_config, F(linker), L(arguments), F(output), F(output_kind),
              F(emulation), F(dependency_file), L(scripts), L(lto_options),
              L(wrapped), L(kept), L(assigned), L(absolute),
              CHILD_LIST(plugin_config, commons, native_common), L(files),
              F(export_dynamic), F(fatal_warnings), F(uses_fat_objects),
              F(allow_duplicates), F(uses_whole_archive));

const char *plugin_config_send(const struct plugin_config *config,
                               struct arena *arena, struct error *err) {
  g_autoptr(GBytes) bytes = record_encode(&plugin_config_schema, config);
  return inherited_file_new(span_of_bytes(bytes), arena, err);
}

int plugin_config_receive(const char *option, struct arena *arena,
                          struct plugin_config *config, struct error *err) {
  GBytes *bytes = io_read_file(option, err);
  if (!bytes)
    return -1;
  return record_decode(&plugin_config_schema, arena_take(arena, bytes), arena,
                       config, err);
}
