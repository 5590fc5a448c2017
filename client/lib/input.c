// A link's bitcode files: opening them, their symbols, and adding them.
#include "client/lib/link.h"

#include "common/base/limits.h"
#include "common/base/mapping.h"
#include "common/formats/symbol_table.h"

static enum ltod_status fail_input(struct ltod_link *link, const char *name,
                                   const char *cause) {
  reporter_say(&link->reporter, LTOD_ERROR, "%s: %s", name, cause);
  return LTOD_FAILED;
}

static struct digest identify_tables(const struct bitcode *outline) {
  struct digest parts[] = {digest_fingerprint(outline->symbol_table),
                           digest_fingerprint(outline->string_table)};
  return digest_fingerprint(span_of(parts, sizeof parts));
}

enum ltod_status ltod_link_open(struct ltod_link *link, const char *name,
                                const void *data, size_t size,
                                struct ltod_input **input) {
  struct ltod_input *opened = arena_alloc(link->arena, 1, sizeof *opened);
  opened->content.name = arena_text(link->arena, span_of_text(name));
  opened->content.data = span_of(data, size);
  struct error err;
  if (size > LIMIT_BLOB_BYTES)
    return fail_input(link, name, "the file is over the limit of 2000 MiB");
  if (bitcode_read(opened->content.data, &opened->outline, &err) < 0)
    return fail_input(link, name, err.text);
  if (bitcode_is_newer(&opened->outline))
    return ltod_link_unsupported(
        link, arena_printf(link->arena,
                           "%s comes from %s, which is newer than ltod's "
                           "LLVM " LTOD_LLVM_VERSION,
                           name, opened->outline.producer));
  if (!link->opened.count)
    connection_begin(&link->connection);
  opened->tables_id = identify_tables(&opened->outline);
  blobs_prepare(link_blobs(link), &opened->content);
  list_push(link->arena, link->opened, opened);
  *input = opened;
  return LTOD_OK;
}

enum ltod_status ltod_link_open_file(struct ltod_link *link, const char *path,
                                     struct ltod_input **input) {
  if ((*input = g_hash_table_lookup(link->inputs_by_path, path)))
    return LTOD_OK;
  struct error err;
  GBytes *file = mapping_of_file(path, &err);
  if (!file)
    return reporter_fail(&link->reporter, &err);
  struct span data = bitcode_find(arena_take(link->arena, file));
  enum ltod_status status =
      ltod_link_open(link, path, data.data, data.size, input);
  if (*input)
    g_hash_table_insert(link->inputs_by_path, (char *)(*input)->content.name,
                        *input);
  return status;
}

enum ltod_status ltod_link_symbols(struct ltod_link *link,
                                   struct ltod_input *input,
                                   struct ltod_symbols *symbols) {
  struct done tables = {.symbol_table = input->outline.symbol_table,
                        .string_table = input->outline.string_table};
  if (!symbol_table_is_current(&input->outline)) {
    struct input scan = {input->content.name,
                         blobs_offer(link_blobs(link), &input->content)};
    enum ltod_status status = exchange_scan(link, &scan, &tables);
    if (status != LTOD_OK)
      return status;
  }
  struct error err;
  if (symbol_table_read(tables.symbol_table, tables.string_table, link->arena,
                        symbols, &err) < 0)
    return fail_input(link, input->content.name, err.text);
  input->triple =
      arena_text(link->arena,
                 symbol_table_triple(tables.symbol_table, tables.string_table));
  return LTOD_OK;
}

const char *ltod_link_triple(const struct ltod_link *link G_GNUC_UNUSED,
                             const struct ltod_input *input) {
  return input->triple ?: "";
}

uint32_t input_add_once(struct ltod_link *link, struct ltod_input *input) {
  if (!input->is_added) {
    input->is_added = true;
    input->position = (uint32_t)link->added.count;
    list_push(link->arena, link->added, input);
  }
  return input->position;
}

void ltod_link_add(struct ltod_link *link, struct ltod_input *input,
                   const uint8_t *resolutions, size_t count) {
#define SAME_BIT(name) G_STATIC_ASSERT((int)LTOD_##name == RESOLUTION_##name)
  SAME_BIT(PREVAILING);
  SAME_BIT(VISIBLE);
  SAME_BIT(EXPORT_DYNAMIC);
  SAME_BIT(FINAL);
  SAME_BIT(REDEFINED);
  input->resolutions = arena_copy(link->arena, span_of(resolutions, count));
  input_add_once(link, input);
}

// The symbols were read and the id was computed, in either order, since the
// input was opened. If its tables are as they were, the two belong together.
static bool symbols_unchanged(const struct ltod_input *input) {
  struct digest now = identify_tables(&input->outline);
  return digest_equal(&now, &input->tables_id);
}

int input_list_added(struct ltod_link *link, struct link_request *request,
                     struct error *err) {
  size_t count = link->added.count;
  if (count > LIMIT_INPUTS)
    return error_set(err, "the link has over %zu bitcode files", LIMIT_INPUTS);
  // The background thread works from the other end.
  for (size_t i = count; i > 0; i--)
    blobs_help(link->blobs, &link->added.at[i - 1]->content);
  list_alloc(link->arena, request->inputs, count);
  for (size_t i = 0; i < count; i++) {
    struct ltod_input *input = link->added.at[i];
    request->inputs.at[i] = (struct input){
        index_files_module_name(link, input->content.name),
        blobs_offer(link->blobs, &input->content), input->resolutions};
    if (!symbols_unchanged(input))
      return error_set(err, "%s changed during the link", input->content.name);
  }
  return 0;
}
