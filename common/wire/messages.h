// What clients and the daemon say to each other. docs/protocol.md gives the
// order of a conversation.
#pragma once

#include "common/wire/frame.h"
#include "common/wire/options.h"

G_BEGIN_DECLS

enum message_type {
  // From a client. A connection has one scan, link or query at a time.
  MESSAGE_HELLO = 1,
  MESSAGE_SCAN,
  MESSAGE_LINK,
  MESSAGE_BLOB,
  MESSAGE_FILES, // Answers a want's names, all of them.
  MESSAGE_SLOTS,
  MESSAGE_QUERY,
  MESSAGE_REPORT, // Gets no answer.
  // From the daemon.
  MESSAGE_WELCOME = 64,
  MESSAGE_WANT,
  MESSAGE_PROGRESS,
  MESSAGE_DIAGNOSTIC,
  MESSAGE_OUTPUT,
  MESSAGE_DONE,
  MESSAGE_ANSWER,
};

// Hello and welcome keep their types and fields in every version.
struct hello {
  // install_identity(). A local daemon of another installation retires, so
  // that the client can start its own. Unset for queries.
  struct digest installation;
  const char *token;  // For a shared server.
  const char *peer;   // Set by the shared server's gateway: who the client is.
  bool wants_lasting; // A daemon that some link has started retires.
};

struct welcome {
  const char *refusal; // Unless empty, the daemon closes the connection.
  bool retiring;       // With a refusal: its socket is free for a new daemon.
  uint32_t pid;
  const char *producer; // Stored symbol tables are valid if they name it.
};

// What the linker decided about one symbol, as a byte of these bits.
enum resolution {
  RESOLUTION_PREVAILING = 1,
  RESOLUTION_VISIBLE = 2, // To native objects.
  RESOLUTION_EXPORT_DYNAMIC = 4,
  RESOLUTION_FINAL = 8, // In this linkage unit.
  RESOLUTION_REDEFINED = 16,
};

// A bitcode file. As MESSAGE_SCAN, it asks for a symbol table that the worker's
// LLVM has built.
struct input {
  const char *name; // Keyed only by its order, unless options_read_paths().
  struct digest id; // Its fingerprint; its SHA-256 for a shared server.
  struct span resolutions; // One per symbol, in table order.
};

// One backend of a thin link that another tool has done.
struct shard {
  uint32_t input; // The module to compile.
  // A blob: the module's .thinlto.bc file, in which each module's path is its
  // position in `sources`.
  struct digest index;
  LIST(uint32_t) sources;
  // For split DWARF and remarks. All three may be empty.
  const char *dwo_name; // Written into the object.
  const char *dwo_output;
  const char *remarks_output;
};

// A file that LLVM reads by name, as the link's directory resolves it.
struct file {
  const char *name;
  struct digest id; // Unset if the client cannot read it.
};

struct files {
  LIST(struct file) files;
};

struct link_request {
  const char *output;    // As given to the linker.
  const char *directory; // With `output`, names the link in the history.
  struct options options;
  LIST(struct input) inputs;      // In link order.
  LIST(struct shard) shards;      // If there are any, resolutions are empty.
  LIST(struct file) option_files; // The names of the files in `options`.
  LIST(const char *) settings;    // From settings_export().
  // The client takes part in a jobserver: the link starts with one slot, and
  // MESSAGE_SLOTS changes that.
  bool metered;
  bool wants_contents; // Of objects and outputs: it cannot read the store.
  bool will_report;    // Without a final report, the link has failed.
  uint64_t elapsed_us; // Since the client began.
};

// What became of the connection's link outside the daemon. It may be the first
// that the daemon hears of that link.
struct link_report {
  const char *output;
  const char *directory;
  uint64_t elapsed_us;  // Since the client began.
  const char *fallback; // Why the toolchain's own LTO does the link, if so.
  const char *error;    // Unless empty, the link has failed.
  bool will_report;     // This report is not the final one.
};

struct want {
  LIST(struct digest) blobs;
  LIST(const char *) names;
};

struct blob {
  struct digest id;
  struct span lz4;
};

// How many local jobs a metered link may run. After it lowers the number, the
// client keeps its tokens until a progress message shows that `running` fits.
struct slots {
  uint32_t count;
};

// Sent when any of the counts changes, and every second while jobs run.
struct progress {
  uint32_t done;
  uint32_t total;
  uint32_t running; // On this machine.
  uint32_t wanted;  // The slots that the link could use now.
  uint64_t remaining_ms;
};

enum severity {
  SEVERITY_ERROR,
  SEVERITY_WARNING,
  SEVERITY_REMARK,
  SEVERITY_RAW,    // What LLVM printed by itself, with its own line ends.
  SEVERITY_NOTICE, // About how the link is done, so never fatal.
};

struct diagnostic {
  enum severity severity;
  const char *text;
};

// A file that the client must write, such as a .dwo file or remarks.
struct output {
  const char *name;
  struct span lz4;
  // Instead of that, where in the store the contents are, as for an object.
  const char *path;
  uint64_t offset;
  uint64_t size;
  struct digest id;
};

// An object for the linker. Its path starts from the folder of the socket,
// wherever the client has that; only a private daemon's is absolute. The file
// has extra bytes after the first `size`. The daemon does not evict it until
// the connection closes.
struct object {
  uint32_t task; // LLVM's number; for shards, the position in the list.
  const char *path;
  uint64_t size;
  struct span lz4; // With `wants_contents`, instead of a path.
  uint32_t source; // One more than its input's position, or 0 for full LTO.
};

enum outcome {
  OUTCOME_OK,
  OUTCOME_FAILED,      // The inputs or options are at fault, or LLVM crashed.
  OUTCOME_UNSUPPORTED, // The toolchain's own LTO may be able to do it.
  OUTCOME_UNAVAILABLE, // This daemon is at fault; a private one may succeed.
};

struct done {
  enum outcome outcome;
  const char *reason;
  LIST(struct object) objects; // In task order.
  // For a scan: the contents of bitcode's SYMTAB and STRTAB blocks.
  struct span symbol_table;
  struct span string_table;
};

enum query_kind {
  QUERY_STATUS,
  QUERY_STOP,
  QUERY_ACTIVITY,
  QUERY_CACHE_VERIFY,
  QUERY_CACHE_PRUNE,
  QUERY_CACHE_CLEAR,
  QUERY_FLUSH, // A status, once the history has every link that has ended.
};

struct query {
  enum query_kind kind;
};

// The answer to QUERY_STATUS.
struct status {
  uint32_t pid;
  const char *version;
  const char *dir;
  uint64_t uptime_ms;
  uint32_t links;
  uint32_t running_jobs;
  uint32_t queued_jobs;
  uint32_t workers;
  uint32_t cores;
  uint64_t memory_budget_bytes;
  uint64_t cache_limit_bytes;
};

// The answer to the cache queries.
struct sweep {
  uint64_t entries; // These two count what is left.
  uint64_t bytes;
  uint64_t removed_entries;
  uint64_t removed_bytes;
};

struct answer {
  const char *error;
  struct span record; // Its schema follows from the query's kind.
};

extern const struct schema hello_schema, welcome_schema, input_schema,
    shard_schema, file_schema, files_schema, link_request_schema, want_schema,
    blob_schema, slots_schema, progress_schema, diagnostic_schema,
    output_schema, done_schema, query_schema, status_schema, sweep_schema,
    answer_schema, link_report_schema;

G_END_DECLS
