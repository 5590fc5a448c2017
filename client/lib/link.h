// The state behind the public API, shared by the files that implement it.
#pragma once

#include "client/lib/blobs.h"
#include "client/lib/cleanup.h"
#include "client/lib/connection.h"
#include "client/lib/link_options.h"
#include "client/lib/reporter.h"
#include "common/formats/bitcode.h"

struct ltod_input {
  struct content content;
  struct bitcode outline;
  struct digest tables_id; // Of the stored tables, when the input was opened.
  const char *triple;
  struct span resolutions;
  bool is_added;
  uint32_t position; // Among the added inputs.
};

struct object_details {
  struct span data; // NULL until it is read.
  const char *source;
};

struct ltod_link {
  struct arena *arena;
  const char *output;
  struct reporter reporter;
  struct settings settings;
  struct link_options options;
  struct connection connection;
  struct jobserver *jobserver; // Only during the run, and may be NULL.
  struct blobs *blobs;         // Through link_blobs.
  GHashTable *inputs_by_path;
  GHashTable *diagnostics_shown; // Before the request was repeated.
  LIST(struct ltod_input *) opened;
  LIST(struct ltod_input *) added;
  LIST(struct shard) shards;
  unsigned flags;
  bool has_fallen_back;
  bool has_finished;
  LIST(struct ltod_object) objects;
  struct object_details *object_details; // One for each object.
  size_t mapped_objects;
  struct cleanup cleanup; // Removes the files of objects that came as contents.
};

struct blobs *link_blobs(struct ltod_link *link);

// Offers `data`, which must last as long as the link, to the daemon.
struct digest link_offer(struct ltod_link *link, const char *name,
                         struct span data);

// Reads a file now, and offers it to the daemon.
int link_offer_file(struct ltod_link *link, const char *path, struct digest *id,
                    struct error *err);

// input.c. Adds an input unless the link has it, and returns its position.
uint32_t input_add_once(struct ltod_link *link, struct ltod_input *input);

// input.c. Gives the request's list of inputs. It fails if one of them is no
// longer the file whose symbols were resolved.
int input_list_added(struct ltod_link *link, struct link_request *request,
                     struct error *err);

// exchange.c. Sends a scan or a link and serves the daemon until it is done.
// If the daemon fails, it starts again with a private one.
enum ltod_status exchange_scan(struct ltod_link *link,
                               const struct input *input, struct done *done);
enum ltod_status exchange_link(struct ltod_link *link,
                               struct link_request *request);

// report.c. Tells the history that the toolchain's own LTO does the link, with
// no warning.
void link_report_fallback(struct ltod_link *link, const char *reason);

// Says that the request is about to be repeated, so its end is no failure.
void link_report_repeat(struct ltod_link *link);

// objects.c. Where this process finds a file of the store.
const char *objects_store_path(struct ltod_link *link, const char *path);

// Takes the objects of a reply. Fails if one cannot be had from the store.
int objects_accept(struct ltod_link *link, const struct done *done,
                   struct error *err);

// Writes the copies that options ask for, and the files that the caller needs.
int objects_write_files(struct ltod_link *link, struct error *err);

// index_files.c. Applies thinlto-object-suffix-replace to a module's name.
const char *index_files_module_name(struct ltod_link *link, const char *name);

// Writes an empty index file for every input, because a build system expects
// one. The link then replaces those of its thin modules.
int index_files_write_empty(struct ltod_link *link, struct error *err);
