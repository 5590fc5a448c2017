#include "client/ld/handover.h"

#include "common/formats/response_file.h"
#include "common/base/io.h"

#define F(name) FIELD(native_common, name)
static SCHEMA(native_common, F(name), F(size), F(alignment));
#undef F

#define F(name) FIELD(bitcode_file, name)
static SCHEMA(bitcode_file, F(path), F(is_lazy));
#undef F

#define F(name) FIELD(handover, name)
#define L(name) FIELD_LIST(handover, name)
static SCHEMA(handover, F(linker), L(arguments), F(output), F(output_kind),
              F(emulation), F(dependency_file), L(scripts), L(lto_options),
              L(wrapped), L(kept), L(assigned), L(absolute),
              CHILD_LIST(handover, commons, native_common), L(libraries),
              CHILD_LIST(handover, files, bitcode_file), F(export_dynamic),
              F(fatal_warnings), F(uses_fat_objects), F(allow_duplicates),
              F(uses_whole_archive), F(names_objects),
              F(ignore_dependent_libraries));

const char *handover_send(const struct handover *handover, struct arena *arena,
                          struct error *err) {
  g_autoptr(GBytes) bytes = record_encode(&handover_schema, handover);
  return inherited_file_new(span_of_bytes(bytes), arena, err);
}

int handover_receive(const char *option, struct arena *arena,
                     struct handover *handover, struct error *err) {
  GBytes *bytes = io_read_file(option, err);
  if (!bytes)
    return -1;
  return record_decode(&handover_schema, arena_take(arena, bytes), arena,
                       handover, err);
}
