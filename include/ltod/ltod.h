// The client library of ltod: it has the daemon turn bitcode into objects.
//
// A linker opens each bitcode file, reads its symbols, adds the files that it
// keeps with their resolutions, runs the link, and reads the objects. A tool
// that has a finished thin link adds shards instead. docs/api.md has an
// example.
//
// Use a link from one thread at a time. Text arguments are copied, and results
// last until ltod_link_free. A call that fails has reported why.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LTOD_API __attribute__((visibility("default")))

struct ltod_link;
struct ltod_input;

enum ltod_status {
  LTOD_OK = 0,
  LTOD_FAILED = -1,
  // The toolchain's own LTO may be able to do what ltod cannot. The reason has
  // been reported as a notice. With the setting `fallback` off, the status is
  // LTOD_FAILED instead.
  LTOD_UNSUPPORTED = -2,
};

enum ltod_severity {
  LTOD_ERROR,
  LTOD_WARNING,
  LTOD_NOTICE, // A warning about how the link is done, not about the program.
  LTOD_REMARK,
  LTOD_RAW, // What LLVM printed by itself, with its own line ends.
};

typedef void ltod_report_fn(void *context, enum ltod_severity severity,
                            const char *text);

// A reporter that writes to standard error. `program` is the text that starts
// each line.
LTOD_API void ltod_report_to_stderr(void *program, enum ltod_severity severity,
                                    const char *text);

// Reads the settings. `output` names the link in the history, and the files of
// options such as save-temps. Returns NULL on failure.
LTOD_API struct ltod_link *ltod_link_new(const char *output,
                                         ltod_report_fn *report, void *context);

// Lets go of the objects, so call it after the linker has read them. Accepts
// NULL.
LTOD_API void ltod_link_free(struct ltod_link *link);

// What a caller does, beyond the least.
enum ltod_flag {
  // It reads objects through ltod_link_object_data, so they need no paths.
  LTOD_IN_MEMORY = 1,
  // It calls ltod_link_finish. If it ends without that, the link has failed.
  LTOD_WILL_FINISH = 2,
  // It has an LTO of its own. If the daemon fails, that takes the place of a
  // private daemon: the status is LTOD_UNSUPPORTED.
  LTOD_HAS_FALLBACK = 4,
};

// Call it before the link runs or falls back.
LTOD_API void ltod_link_set_flags(struct ltod_link *link, unsigned flags);

// Tells the history how the whole link ended, also after a fallback. `error` is
// NULL for success, and else the first error. Only the first call counts.
LTOD_API void ltod_link_finish(struct ltod_link *link, const char *error);

// Overrides a setting. Those that choose the daemon (`dir` and `server`) must
// be set before the first input is opened.
LTOD_API enum ltod_status ltod_link_set(struct ltod_link *link,
                                        const char *name, const char *value);

// Reports that the caller cannot do this link through ltod, for `reason`. The
// setting `fallback` decides between LTOD_UNSUPPORTED and LTOD_FAILED. The
// history records the link, with the reason.
LTOD_API enum ltod_status ltod_link_unsupported(struct ltod_link *link,
                                                const char *reason);

// Takes an option as LLVMgold spells it after -plugin-opt=, such as "O3" or
// "-inline-threshold=500". docs/options.md lists them, with their defaults.
LTOD_API enum ltod_status ltod_link_option(struct ltod_link *link,
                                           const char *option);

// Opens bitcode, which is borrowed until ltod_link_free. `name` is for
// messages, and is the path by which shards know the module. The first input
// starts the daemon if none runs.
LTOD_API enum ltod_status ltod_link_open(struct ltod_link *link,
                                         const char *name, const void *data,
                                         size_t size,
                                         struct ltod_input **input);

// The same for a file, which may be a fat object. Its path is its name, and a
// path that is opened again gives the same input.
LTOD_API enum ltod_status ltod_link_open_file(struct ltod_link *link,
                                              const char *path,
                                              struct ltod_input **input);

enum ltod_visibility { LTOD_DEFAULT, LTOD_HIDDEN, LTOD_PROTECTED };

struct ltod_symbol {
  const char *name;
  const char *comdat;  // NULL unless in a group that is deduplicated.
  const char *section; // NULL unless the source names one.
  uint32_t common_size;
  uint32_t common_alignment;
  enum ltod_visibility visibility;
  bool undefined;
  bool weak;
  bool common;
  bool function;
  bool may_omit; // From the dynamic symbol table.
};

struct ltod_symbols {
  const struct ltod_symbol *symbols;
  size_t count;
  const char *const *libraries; // From #pragma comment(lib).
  size_t library_count;
};

// Gives the global symbols of an input.
LTOD_API enum ltod_status ltod_link_symbols(struct ltod_link *link,
                                            struct ltod_input *input,
                                            struct ltod_symbols *symbols);

// The target triple of an input whose symbols have been read. It may be empty.
LTOD_API const char *ltod_link_triple(const struct ltod_link *link,
                                      const struct ltod_input *input);

// What the linker decided about one symbol, as in LLVM's SymbolResolution.
enum ltod_resolution {
  LTOD_PREVAILING = 1,
  LTOD_VISIBLE = 2, // To native objects.
  LTOD_EXPORT_DYNAMIC = 4,
  LTOD_FINAL = 8, // In this linkage unit.
  LTOD_REDEFINED = 16,
};

// Adds an input, in link order, with one byte of resolution bits per symbol.
// An input that is opened but never added is left out of the link.
LTOD_API void ltod_link_add(struct ltod_link *link, struct ltod_input *input,
                            const uint8_t *resolutions, size_t count);

// One backend of a thin link that another tool has done.
struct ltod_shard {
  struct ltod_input *module;
  const char *index_path; // Of the module's .thinlto.bc file.
  // The index names the modules that it imports from. Those that are not among
  // these are opened as files.
  struct ltod_input *const *sources;
  size_t source_count;
  // For split DWARF and remarks. All three may be NULL.
  const char *dwo_name; // Written into the object.
  const char *dwo_output;
  const char *remarks_output;
};

// A link has either shards or added inputs. A module that the thin link dropped
// gets no object.
LTOD_API enum ltod_status ltod_link_add_shard(struct ltod_link *link,
                                              const struct ltod_shard *shard);

// Runs the link, once, and writes the files that its options ask for. If the
// daemon fails, a private one finishes the link.
LTOD_API enum ltod_status ltod_link_run(struct ltod_link *link);

// Whether the options ask for objects, rather than for assembly, bitcode or
// indexes. If not, the linker has nothing left to do after the run.
LTOD_API bool ltod_link_makes_objects(const struct ltod_link *link);

// A native object. Do not change, move or hard-link its file, which may have
// extra bytes after the first `size`. With LTOD_IN_MEMORY, `path` is NULL
// unless an option has asked for a copy.
struct ltod_object {
  uint32_t task; // LLVM's number; for shards, the position among them.
  const char *path;
  uint64_t size;
};

// Gives the objects in task order, and returns their number.
LTOD_API size_t ltod_link_objects(const struct ltod_link *link,
                                  const struct ltod_object **objects);

// The `size` bytes of one of those objects, read-only and aligned to 16. They
// depend on no file, descriptor or daemon. Without LTOD_IN_MEMORY they are read
// only now, and the result is NULL if that fails.
LTOD_API const void *ltod_link_object_data(struct ltod_link *link,
                                           const struct ltod_object *object);

// The name of the input that `object` was compiled from, or NULL for full LTO.
LTOD_API const char *ltod_link_object_source(struct ltod_link *link,
                                             const struct ltod_object *object);

// Writes a copy of `object` to `path`.
LTOD_API enum ltod_status ltod_link_save(struct ltod_link *link,
                                         const struct ltod_object *object,
                                         const char *path);

#ifdef __cplusplus
}
#endif
