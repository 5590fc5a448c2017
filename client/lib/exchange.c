// One request and all that the daemon says until it is done with it.
#include "client/lib/link.h"

#include "client/lib/jobserver.h"
#include "client/lib/output.h"
#include "common/base/io.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define SILENCE "the daemon has gone silent"

// Each step returns 0, or one of these with `err` filled.
enum {
  DAEMON_FAILED = -1, // Another daemon may do better.
  CLIENT_FAILED = -2,
  STORE_FAILED = -3, // A file of the reply is gone, or out of our reach.
};

struct exchange {
  struct ltod_link *link;
  struct done *done;
  bool is_repeat;
  bool is_done;
  struct progress progress;
  uint32_t slots; // As the daemon was last told.
  bool tokens_ended;
  bool error_shown;
  struct error err;
};

static int send_message(struct exchange *exchange, enum message_type type,
                        const struct schema *schema, const void *record) {
  return frame_send(exchange->link->connection.fd, type, schema, record,
                    &exchange->err);
}

static int send_blob(struct exchange *exchange, const struct digest *id) {
  g_autoptr(GBytes) lz4 =
      blobs_pack(link_blobs(exchange->link), id, &exchange->err);
  if (!lz4)
    return CLIENT_FAILED;
  struct blob blob = {*id, span_of_bytes(lz4)};
  return send_message(exchange, MESSAGE_BLOB, &blob_schema, &blob);
}

static int on_want(struct exchange *exchange, const struct want *want) {
  FOR_EACH (id, want->blobs) {
    int rc = send_blob(exchange, id);
    if (rc < 0)
      return rc;
  }
  if (!want->names.count)
    return 0;
  struct files answer = {0};
  FOR_EACH (name, want->names) {
    // A file that cannot be read has no id, and LLVM decides what that means.
    struct file file = {*name};
    link_offer_file(exchange->link, *name, &file.id, &exchange->err);
    list_push(exchange->link->arena, answer.files, file);
  }
  return send_message(exchange, MESSAGE_FILES, &files_schema, &answer);
}

static bool wants_token(const struct exchange *exchange) {
  const struct jobserver *jobserver = exchange->link->jobserver;
  return jobserver && !exchange->tokens_ended &&
         exchange->progress.wanted > jobserver_slots(jobserver);
}

// Holds as many tokens as the daemon can use, and no fewer than it does use.
static int balance_tokens(struct exchange *exchange) {
  struct jobserver *jobserver = exchange->link->jobserver;
  if (!jobserver)
    return 0;
  const struct progress *progress = &exchange->progress;
  if (wants_token(exchange))
    exchange->tokens_ended = !jobserver_grow(jobserver, progress->wanted);
  struct slots slots = {CLAMP(progress->wanted, 1, jobserver_slots(jobserver))};
  if (slots.count != exchange->slots &&
      send_message(exchange, MESSAGE_SLOTS, &slots_schema, &slots) < 0)
    return DAEMON_FAILED;
  exchange->slots = slots.count;
  jobserver_shrink(jobserver, MAX(slots.count, progress->running));
  return 0;
}

static int on_progress(struct exchange *exchange) {
  struct ltod_link *link = exchange->link;
  if (link->settings.of[SETTING_PROGRESS].number)
    reporter_show_progress(&link->reporter, &exchange->progress);
  return balance_tokens(exchange);
}

static int on_diagnostic(struct exchange *exchange,
                         const struct diagnostic *diagnostic) {
  static const enum ltod_severity severities[] = {
      [SEVERITY_ERROR] = LTOD_ERROR,
      [SEVERITY_WARNING] = LTOD_WARNING,
      [SEVERITY_REMARK] = LTOD_REMARK,
      [SEVERITY_RAW] = LTOD_RAW,
      [SEVERITY_NOTICE] = LTOD_NOTICE};
  struct ltod_link *link = exchange->link;
  exchange->error_shown |= diagnostic->severity == SEVERITY_ERROR;
  // A request that is repeated gets the messages of the first again.
  if (!exchange->is_repeat)
    g_hash_table_add(link->diagnostics_shown,
                     arena_text(link->arena, span_of_text(diagnostic->text)));
  else if (g_hash_table_contains(link->diagnostics_shown, diagnostic->text))
    return 0;
  reporter_say(&link->reporter,
               diagnostic->severity < G_N_ELEMENTS(severities)
                   ? severities[diagnostic->severity]
                   : LTOD_NOTICE,
               "%s", diagnostic->text);
  return 0;
}

static int on_output(struct exchange *exchange, struct output *output) {
  if (*output->path)
    output->path = objects_store_path(exchange->link, output->path);
  if (output_renew(output))
    return 0;
  g_autoptr(GBytes) data = output_read(output, &exchange->err);
  if (!data)
    return *output->path ? STORE_FAILED : DAEMON_FAILED;
  return io_write_file(output->name, span_of_bytes(data), &exchange->err) < 0
             ? CLIENT_FAILED
             : 0;
}

static int receive_message(struct exchange *exchange) {
  g_autoptr(arena_t) arena = arena_new();
  struct ltod_link *link = exchange->link;
  struct frame frame;
  if (frame_receive(link->connection.fd, arena, &frame, &exchange->err) < 0)
    return error_set(&exchange->err, "%s",
                     errno == EAGAIN ? SILENCE
                                     : "the connection to the daemon was lost");
  struct want want;
  struct diagnostic diagnostic;
  struct output output;
#define DECODED(type, record)                                                  \
  (record_decode(&type##_schema, frame.body, arena, record, &exchange->err) == \
   0)
  switch (frame.type) {
  case MESSAGE_WANT:
    return DECODED(want, &want) ? on_want(exchange, &want) : DAEMON_FAILED;
  case MESSAGE_PROGRESS:
    return DECODED(progress, &exchange->progress) ? on_progress(exchange)
                                                  : DAEMON_FAILED;
  case MESSAGE_DIAGNOSTIC:
    return DECODED(diagnostic, &diagnostic)
               ? on_diagnostic(exchange, &diagnostic)
               : DAEMON_FAILED;
  case MESSAGE_OUTPUT:
    return DECODED(output, &output) ? on_output(exchange, &output)
                                    : DAEMON_FAILED;
  case MESSAGE_DONE:
    exchange->is_done = true;
    return record_decode(&done_schema, arena_copy(link->arena, frame.body),
                         link->arena, exchange->done, &exchange->err);
  default:
    return error_set(&exchange->err, "the daemon sent an unknown message (%u)",
                     frame.type);
  }
}

static int await_event(struct exchange *exchange) {
  if (!wants_token(exchange))
    return receive_message(exchange);
  struct pollfd waits[] = {{exchange->link->connection.fd, POLLIN},
                           {jobserver_fd(exchange->link->jobserver), POLLIN}};
  if (TEMP_FAILURE_RETRY(
          poll(waits, G_N_ELEMENTS(waits), CONNECTION_SILENCE_S * 1000)) <= 0)
    return error_set(&exchange->err, SILENCE);
  return waits[0].revents ? receive_message(exchange)
                          : balance_tokens(exchange);
}

static int converse_once(struct exchange *exchange, enum message_type type,
                         const struct schema *schema, const void *request) {
  struct ltod_link *link = exchange->link;
  *exchange =
      (struct exchange){link, exchange->done, exchange->is_repeat, .slots = 1};
  int rc = connection_establish(&link->connection, &exchange->err);
  if (rc == 0)
    rc = send_message(exchange, type, schema, request);
  while (rc == 0 && !exchange->is_done)
    rc = await_event(exchange);
  reporter_hide_progress(&link->reporter);
  if (rc == 0 && exchange->done->outcome >= OUTCOME_UNAVAILABLE)
    return error_set(&exchange->err, "%s", exchange->done->reason);
  if (rc == 0 && objects_accept(link, exchange->done, &exchange->err) < 0)
    return STORE_FAILED;
  return rc;
}

// A daemon dies with the sandbox that started it. The next has the same cache.
static int converse(struct exchange *exchange, enum message_type type,
                    const struct schema *schema, const void *request) {
  int rc = converse_once(exchange, type, schema, request);
  while (rc == DAEMON_FAILED && !exchange->is_done &&
         connection_renew_if_lost(&exchange->link->connection)) {
    exchange->is_repeat = true;
    rc = converse_once(exchange, type, schema, request);
  }
  return rc;
}

static enum ltod_status judge(const struct exchange *exchange) {
  const struct done *done = exchange->done;
  if (done->outcome == OUTCOME_OK)
    return LTOD_OK;
  if (done->outcome == OUTCOME_UNSUPPORTED)
    return ltod_link_unsupported(exchange->link, done->reason);
  if (*done->reason || !exchange->error_shown)
    reporter_say(&exchange->link->reporter, LTOD_ERROR, "%s",
                 *done->reason ? done->reason : "the link failed");
  return LTOD_FAILED;
}

// `rc` is how the conversation has gone so far.
static enum ltod_status conclude(struct exchange *exchange, int rc,
                                 enum message_type type,
                                 const struct schema *schema,
                                 const void *request) {
  struct ltod_link *link = exchange->link;
  if (rc < 0 && rc != CLIENT_FAILED && !link->connection.is_private &&
      link->settings.of[SETTING_FALLBACK].number) {
    if (link->flags & LTOD_HAS_FALLBACK) {
      link->connection.is_useless = !exchange->is_done;
      return ltod_link_unsupported(link, exchange->err.text);
    }
    reporter_say(&link->reporter, LTOD_NOTICE,
                 "%s; finishing with a private daemon, without the cache",
                 exchange->err.text);
    connection_make_private(&link->connection, link->output);
    exchange->is_repeat = true;
    rc = converse(exchange, type, schema, request);
  }
  return rc < 0 ? reporter_fail(&link->reporter, &exchange->err)
                : judge(exchange);
}

enum ltod_status exchange_scan(struct ltod_link *link,
                               const struct input *input, struct done *done) {
  struct exchange exchange = {link, done};
  int rc = converse(&exchange, MESSAGE_SCAN, &input_schema, input);
  return conclude(&exchange, rc, MESSAGE_SCAN, &input_schema, input);
}

enum ltod_status exchange_link(struct ltod_link *link,
                               struct link_request *request) {
  struct done done = {0};
  struct exchange exchange = {link, &done};
  int rc = converse(&exchange, MESSAGE_LINK, &link_request_schema, request);
  // A new connection finds the cache's daemon of now, or starts one.
  if (rc == STORE_FAILED && !link->connection.is_private) {
    link_report_repeat(link);
    connection_close(&link->connection);
    request->wants_contents = exchange.is_repeat = true;
    rc = converse(&exchange, MESSAGE_LINK, &link_request_schema, request);
  }
  return conclude(&exchange, rc, MESSAGE_LINK, &link_request_schema, request);
}
