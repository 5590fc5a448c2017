// Takes the quarters of any bytes as the arrays of a stored summary, and links
// two copies of the module.
#include "daemon/worker/thin_link/thin_link.h"

static void on_backend(void *count, const struct bridge_backend *backend) {
  g_assert(backend->sources.at[0].input == (*(uint32_t *)count)++);
}

// Keeps most numbers small enough to be positions.
static struct span small_words(struct arena *arena, const uint8_t *data,
                               size_t count) {
  uint32_t *words = arena_alloc(arena, count + 1, sizeof *words);
  for (size_t i = 0; i < count; i++)
    words[i] = data[i] < 0x80 ? data[i] % 4
                              : (data[i] % 4) | ((uint32_t)data[i] << 27);
  return span_of(words, count * sizeof *words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const uint64_t guids[] = {1, 2, 3, 4};
  g_autoptr(arena_t) arena = arena_new();
  thin_module_free(thin_module_new(span_of(data, size)));
  size_t part = size / 4;
  struct module_summary summary = {
      .is_plain = true,
      .guids = span_of(guids, sizeof guids),
      .globals = small_words(arena, data, part),
      .edges = small_words(arena, data + part, part),
      .symbols = small_words(arena, data + (2 * part), part)};
  struct thin_module *module = thin_module_new(
      arena_take(arena, record_encode(&module_summary_schema, &summary)));
  if (!module)
    return 0;
  struct guid_table table;
  guid_table_init(&table);
  thin_module_number(module, &table);
  struct job_module inputs[] = {
      {.resolutions = span_of(data + (3 * part), module->symbol_count)},
      {.resolutions =
           span_of(data + size - module->symbol_count, module->symbol_count),
       .rank = 1}};
  struct job job = {.options = {.opt_level = 2, .remarks.file = ""},
                    .modules = {inputs, 2}};
  uint32_t count = 0;
  struct thin_link link = {
      &job,
      {(const struct thin_module *[]){module, module}, &table},
      {100, 0.7F, 1, {1, 0, 1, 10, 100}},
      &count,
      on_backend};
  g_assert(thin_link_run(&link) == (count == 2));
  guid_table_fini(&table);
  thin_module_free(module);
  return 0;
}
