// What a link's client is sent: diagnostics, files, and the outcome.
#include "daemon/link/link.h"

void link_send(struct link *link, uint32_t type, const struct schema *schema,
               const void *record) {
  if (!link->finished)
    channel_send(link->client, type, schema, record);
}

// LLVM knows the files of options only by their ids.
static const char *with_file_names(struct link *link, const char *text) {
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

static struct object send_item(struct link *link, const struct item *item) {
  const struct receipt *receipt = &item->receipt;
  const char *path =
      arena_printf(link->arena, "%s/%s", link->services->store.place.path,
                   store_name(ENTRY_OBJECT, &item->key).text);
  link_send_diagnostics(link, receipt->diagnostics.at,
                        receipt->diagnostics.count);
  FOR_EACH (output, receipt->outputs) {
    output->path = path;
    link_send(link, MESSAGE_OUTPUT, &output_schema, output);
  }
  return (struct object){item->planned.task, path, receipt->object_bytes};
}

static void send_objects(struct link *link) {
  struct done done = {OUTCOME_OK};
  list_alloc(link->arena, done.objects, link->items.count);
  for (size_t i = 0; i < link->items.count; i++)
    done.objects.at[i] = send_item(link, link->items.at[i]);
  finish(link, &done);
}

// The files that the plan wrote are in no object's entry.
struct packing {
  struct link *link;
  struct arena *arena;
  LIST(struct output) outputs;
};

static void pack_plan_outputs(void *context) {
  struct packing *packing = context;
  struct arena *arena = packing->arena;
  FOR_EACH (each, packing->link->plan_product.outputs)
    list_push(arena, packing->outputs,
              (struct output){each->name,
                              arena_take(arena, blob_compress(each->data))});
}

static void on_packed(void *context) {
  g_autofree struct packing *packing = context;
  FOR_EACH (output, packing->outputs)
    link_send(packing->link, MESSAGE_OUTPUT, &output_schema, output);
  arena_free(packing->arena);
  send_objects(packing->link);
}

void reply_with_objects(struct link *link) {
  const struct product *product = &link->plan_product;
  link_send_diagnostics(link, product->diagnostics.at,
                        product->diagnostics.count);
  if (!product->outputs.count) {
    send_objects(link);
    return;
  }
  struct packing packing = {link, arena_new()};
  link_background(link, pack_plan_outputs, on_packed,
                  g_memdup2(&packing, sizeof packing));
}

struct symbols_reading {
  struct link *link;
  struct entry entry;
};

static void read_symbols(void *context) {
  struct symbols_reading *reading = context;
  struct link *link = reading->link;
  store_get(&link->services->store, ENTRY_OBJECT, &link->items.at[0]->key,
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
              link->services->store.place.path);
  entry_fini(&reading->entry);
}

void reply_with_symbols(struct link *link) {
  struct symbols_reading reading = {link};
  link_background(link, read_symbols, on_symbols_read,
                  g_memdup2(&reading, sizeof reading));
}
