// The bridge's calls for the worker's own thin link.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"
#include "daemon/worker/bridge/codec/summary.h"

G_BEGIN_DECLS

int bridge_read_summary(struct span bitcode, struct arena *arena,
                        struct module_summary *out, struct error *err);

// The values of LLVM's -import-* options.
struct import_limits {
  uint32_t instructions;
  float decay;
  float hot_decay;
  float multipliers[HOTNESS_CRITICAL + 1];
};

struct import_limits bridge_import_limits(void);

// Those of an index that has been through a thin link.
uint64_t bridge_linked_index_flags(void);

G_END_DECLS
