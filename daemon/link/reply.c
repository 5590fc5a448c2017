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

void link_send_diagnostics(struct link *link, const struct product *product) {
  FOR_EACH (each, product->diagnostics)
    link_send(link, MESSAGE_DIAGNOSTIC, &diagnostic_schema,
              &(struct diagnostic){each->severity,
                                   with_file_names(link, each->text)});
}

static void send_product(struct link *link, const struct product *product) {
  link_send_diagnostics(link, product);
  FOR_EACH (each, product->outputs) {
    g_autoptr(GBytes) lz4 = blob_compress(each->data);
    link_send(link, MESSAGE_OUTPUT, &output_schema,
              &(struct output){each->name, span_of_bytes(lz4)});
  }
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

void reply_with_objects(struct link *link) {
  const char *place = link->services->store.place.path;
  struct done done = {OUTCOME_OK};
  send_product(link, &link->plan_product);
  FOR_EACH (each, link->items) {
    const struct item *item = *each;
    struct entry_name name = store_name(ENTRY_OBJECT, &item->key);
    send_product(link, &item->product);
    list_push(
        link->arena, done.objects,
        (struct object){item->planned.task,
                        arena_printf(link->arena, "%s/%s", place, name.text),
                        item->size});
  }
  finish(link, &done);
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
