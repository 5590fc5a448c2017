// The bridge's calls for one bitcode file of a link.
#pragma once

#include "daemon/worker/bridge/api/bridge.h"

G_BEGIN_DECLS

// Builds a symbol table as LLVM does when the stored one is not its own.
int bridge_scan(struct span bitcode, struct arena *arena, struct symbols *out,
                struct error *err);

// Reads and verifies every module of a file.
int bridge_check(struct bridge *bridge, struct span bitcode, struct error *err);

// A bitcode file's symbol table, read once and usable in many links. It borrows
// `bitcode`.
struct bridge_file;

int bridge_file_new(struct span bitcode, struct bridge_file **out,
                    struct error *err);
void bridge_file_free(struct bridge_file *file);

G_END_DECLS
