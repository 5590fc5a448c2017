// A module's summary, ready for thin links.
#pragma once

#include "common/base/record.h"
#include "daemon/worker/bridge/codec/summary.h"

extern const struct schema module_summary_schema;

// Numbers GUIDs from one, so that a link can keep its symbols in an array.
struct guid_table {
  GHashTable *numbers;
  GArray *guids; // By number.
};

void guid_table_init(struct guid_table *table);
void guid_table_fini(struct guid_table *table);

struct thin_module {
  struct module_summary summary;
  const struct summary_global *globals;
  const struct summary_edge *edges;
  const struct summary_symbol *symbols;
  uint32_t global_count;
  uint32_t symbol_count;
  uint32_t name_count;
  uint32_t *numbers; // Of its names.
};

// Takes an encoded summary. Returns NULL if that is malformed.
struct thin_module *thin_module_new(struct span encoded);
void thin_module_free(struct thin_module *module); // Accepts NULL.

// Call it before a link, and again if the table is replaced.
void thin_module_number(struct thin_module *module, struct guid_table *table);
