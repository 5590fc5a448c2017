// The calls into LLVM that LLVM-C lacks. The bridge converts and forwards; what
// to run, key and cache is decided by its callers.
#pragma once

#include "common/records/job.h"

#include <llvm-c/Core.h>

G_BEGIN_DECLS

// Once per process, before any other call.
int bridge_init(const char *const *llvm_args, size_t count, struct error *err);

// Notes the values of LLVM's options, and gives them those values again.
void bridge_options_save(void);
void bridge_options_restore(void);

// Prints what options such as -time-passes have gathered so far.
void bridge_flush_reports(void);

// LLVM's configuration for one job. It must outlive the contexts made from it.
typedef struct bridge bridge_t;

typedef void bridge_diagnostic_fn(void *context, enum severity severity,
                                  const char *text);

int bridge_new(const struct options *options, const struct side_files *files,
               bridge_diagnostic_fn *on_diagnostic, void *context,
               struct bridge **out, struct error *err);
void bridge_free(struct bridge *bridge); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bridge_t, bridge_free)

// The size of the target's code pointers, or 0 if this worker has no code
// generator for it.
unsigned bridge_pointer_bytes(const char *triple);

// A module with a context of its own, set up as LTO sets it up.
int bridge_module_parse(struct bridge *bridge, struct span bitcode,
                        const char *name, LLVMModuleRef *out,
                        struct error *err);
void bridge_module_free(LLVMModuleRef module); // And its context. Accepts NULL.
typedef struct LLVMOpaqueModule bridge_module_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bridge_module_t, bridge_module_free)

// Bitcode without a symbol table. Keeping the order of uses takes longer.
GBytes *bridge_module_write(LLVMModuleRef module, bool keep_use_order);

// The bitcode of a job's modules, in the same order.
struct bridge_inputs {
  const struct job *job;
  const struct span *bitcode;
  // Called before a module is read, so that an error or a crash can name it.
  void (*on_read)(uint32_t module);
};

// Runs a thin backend up to the point from which it needs no index: import,
// then devirtualization and type test lowering. It makes the target machine.
int bridge_import(struct bridge *bridge, const struct bridge_inputs *inputs,
                  LLVMModuleRef *out, struct error *err);

// Runs a whole thin backend, for a job whose index has `needs_index`.
int bridge_thin_backend(struct bridge *bridge,
                        const struct bridge_inputs *inputs, GBytes **object,
                        struct error *err);

// The rest of a thin backend. The .dwo file and remarks are written to the
// paths in the side files.
int bridge_optimize(struct bridge *bridge, LLVMModuleRef module,
                    struct error *err);
int bridge_codegen(struct bridge *bridge, LLVMModuleRef module, GBytes **object,
                   struct error *err);

G_END_DECLS
