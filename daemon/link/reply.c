#include "daemon/link/reply.h"

#include "daemon/link/link.h"

#include "common/base/limits.h"

void link_send(struct link *link, uint32_t type, const struct schema *schema,
               const void *record) {
  if (!link->finished)
    channel_send(link->client, type, schema, record);
}

static const char *path_of_module(uint64_t number, const char *name,
                                  void *context) {
  const struct link *link = context;
  uint64_t input = *name ? NO_INPUT : number;
  FOR_EACH (planned, link->plan.objects.objects)
    if (*name && !link->request.shards.count &&
        g_str_equal(planned->name, name))
      input = planned->input;
  return input < link->request.inputs.count
             ? link->request.inputs.at[input].name
             : name;
}

// LLVM knows modules, and the files of options, only by their ids.
static const char *with_file_names(struct link *link, const char *text) {
  text = job_replace_ids(text, path_of_module, link, link->arena);
  if (!strstr(text, JOB_BLOB_PATH))
    return text;
  g_autoptr(GString) named = g_string_new(text);
  FOR_EACH (file, link->request.option_files) {
    g_autofree char *path =
        g_strconcat(JOB_BLOB_PATH, digest_hex(&file->id).text, NULL);
    g_string_replace(named, path, file->name, 0);
  }
  return arena_text(link->arena, span_of(named->str, named->len));
}

void link_send_diagnostics(struct link *link,
                           const struct diagnostic *diagnostics, size_t count) {
  for (size_t i = 0; i < count; i++)
    link_send(link, MESSAGE_DIAGNOSTIC, &diagnostic_schema,
              &(struct diagnostic){diagnostics[i].severity,
                                   with_file_names(link, diagnostics[i].text)});
}

static void finish(struct link *link, const struct done *done) {
  link_send(link, MESSAGE_DONE, &done_schema, done);
  link_end(link, done);
}

void link_fail(struct link *link, enum outcome outcome, const char *format,
               ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *reason = g_strdup_vprintf(format, args);
  va_end(args);
  finish(link, &(struct done){outcome, with_file_names(link, reason)});
}

// The messages of a reply. They are made in the background.
struct reply {
  struct link *link;
  struct arena *arena;
  LIST(struct output) outputs;
  struct done done;
};

static struct span pack(struct reply *reply, struct span data) {
  return arena_take(reply->arena, blob_compress(data));
}

static void pack_outputs(struct reply *reply, const struct product *product) {
  FOR_EACH (each, product->outputs)
    list_push(reply->arena, reply->outputs,
              (struct output){each->name, pack(reply, each->data)});
}

static void add_path(struct reply *reply, const struct link_object *object) {
  const struct services *services = reply->link->services;
  const char *path =
      arena_printf(reply->arena, "%s%s%s",
                   services->is_private ? services->store.dir.path : "",
                   services->is_private ? "/" : "",
                   store_name(ENTRY_OBJECT, &object->key).text);
  FOR_EACH (output, object->info.outputs) {
    list_push(reply->arena, reply->outputs, *output);
    reply->outputs.at[reply->outputs.count - 1].path = path;
  }
  list_push(reply->arena, reply->done.objects,
            (struct object){object->planned.task, path,
                            object->info.object_bytes,
                            .source = object->planned.input + 1});
}

static bool add_contents(struct reply *reply,
                         const struct link_object *object) {
  auto_entry entry = {0};
  struct product product;
  struct error ignored;
  if (!store_get(&reply->link->services->store, ENTRY_OBJECT, &object->key,
                 &entry) ||
      record_decode(&product_schema, span_of_bytes(entry.meta), reply->arena,
                    &product, &ignored) < 0)
    return false;
  pack_outputs(reply, &product);
  struct span data = span_of_bytes(entry.payload);
  list_push(reply->arena, reply->done.objects,
            (struct object){object->planned.task, NULL, data.size,
                            pack(reply, data), object->planned.input + 1});
  return true;
}

static void compose(void *context) {
  struct reply *reply = context;
  const struct link *link = reply->link;
  const char *failure = NULL;
  size_t total_bytes = 0;
  pack_outputs(reply, &link->plan.product);
  for (size_t i = 0; i < link->objects.all.count && !failure; i++) {
    if (!link->request.wants_contents)
      add_path(reply, link->objects.all.at[i]);
    else if (!add_contents(reply, link->objects.all.at[i]))
      failure = "the daemon has lost an object";
    else if ((total_bytes += reply->done.objects.at[i].lz4.size) >
             LIMIT_BLOB_BYTES)
      failure = "the compressed objects are over 2000 MiB in all";
  }
  if (failure)
    reply->done = (struct done){OUTCOME_UNAVAILABLE, failure};
}

static void send_reply(void *context) {
  g_autofree struct reply *reply = context;
  struct link *link = reply->link;
  link_send_diagnostics(link, link->plan.product.diagnostics.at,
                        link->plan.product.diagnostics.count);
  FOR_EACH (object, link->objects.all)
    link_send_diagnostics(link, (*object)->info.diagnostics.at,
                          (*object)->info.diagnostics.count);
  FOR_EACH (output, reply->outputs)
    link_send(link, MESSAGE_OUTPUT, &output_schema, output);
  finish(link, &reply->done);
  arena_free(reply->arena);
}

void reply_with_objects(struct link *link) {
  struct reply *reply = g_new(struct reply, 1);
  *reply = (struct reply){link, arena_new()};
  link_background(link, compose, send_reply, reply);
}

struct symbols_reading {
  struct link *link;
  struct entry entry;
};

static void read_symbols(void *context) {
  struct symbols_reading *reading = context;
  struct link *link = reading->link;
  store_get(&link->services->store, ENTRY_OBJECT, &link->objects.all.at[0]->key,
            &reading->entry);
}

static void on_symbols_read(void *context) {
  g_autofree struct symbols_reading *reading = context;
  struct link *link = reading->link;
  struct error err;
  struct symbols symbols;
  if (reading->entry.payload &&
      record_decode(&symbols_schema, span_of_bytes(reading->entry.payload),
                    link->arena, &symbols, &err) == 0)
    finish(link, &(struct done){.symbol_table = symbols.symbol_table,
                                .string_table = symbols.string_table});
  else
    link_fail(link, OUTCOME_UNAVAILABLE, "a symbol table vanished from %s",
              link->services->store.dir.path);
  entry_fini(&reading->entry);
}

void reply_with_symbols(struct link *link) {
  struct symbols_reading reading = {link};
  link_background(link, read_symbols, on_symbols_read,
                  g_memdup2(&reading, sizeof reading));
}
