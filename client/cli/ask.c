#include "client/cli/ask.h"

#include "common/base/io.h"

#include <errno.h>
#include <sys/socket.h>

enum { PATIENCE_S = 30 };

static int open_cache(const struct cli *cli, struct cache_dir *cache,
                      struct error *err) {
  if (cache_dir_open(cache, cli->settings.of[SETTING_DIR].text, false, err) ==
      0)
    return 0;
  return errno == ENOENT ? ASK_ABSENT : -1;
}

static int receive(int fd, uint32_t type, const struct schema *schema,
                   struct arena *arena, void *record, struct error *err) {
  struct frame frame;
  if (frame_receive(fd, arena, &frame, err) < 0)
    return errno == EAGAIN ? error_set(err, "the daemon does not answer") : -1;
  if (frame.type != type)
    return error_set(err, "the daemon sent an unexpected message");
  return record_decode(schema, frame.body, arena, record, err);
}

static int converse(int fd, enum query_kind kind, struct arena *arena,
                    struct answer *answer, struct error *err) {
  struct welcome welcome;
  if (frame_send(fd, MESSAGE_HELLO, &hello_schema, &(struct hello){0}, err) <
          0 ||
      receive(fd, MESSAGE_WELCOME, &welcome_schema, arena, &welcome, err) < 0)
    return -1;
  if (*welcome.refusal)
    return error_set(err, "%s (process %u)", welcome.refusal, welcome.pid);
  // A sweep takes as long as the store is large.
  setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0},
             sizeof(struct timeval));
  if (frame_send(fd, MESSAGE_QUERY, &query_schema, &(struct query){kind}, err) <
          0 ||
      receive(fd, MESSAGE_ANSWER, &answer_schema, arena, answer, err) < 0)
    return -1;
  return *answer->error ? error_set(err, "%s", answer->error) : 0;
}

int ask_daemon(const struct cli *cli, enum query_kind kind,
               const struct schema *schema, struct arena *arena, void *answer,
               struct error *err) {
  auto_cache_dir cache;
  int rc = open_cache(cli, &cache, err);
  if (rc != 0)
    return rc;
  auto_fd fd = cache_dir_connect(&cache, err);
  if (fd < 0)
    return errno == ENOENT || errno == ECONNREFUSED ? ASK_ABSENT : -1;
  setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_S},
             sizeof(struct timeval));
  struct answer reply;
  errno = 0;
  // A daemon that is leaving drops those who have just connected.
  if (converse(fd, kind, arena, &reply, err) < 0)
    return errno == EPIPE || errno == ECONNRESET ? ASK_ABSENT : -1;
  return record_decode(schema, reply.record, arena, answer, err);
}

int ask_cache(const struct cli *cli, struct cache_dir *cache,
              struct error *err) {
  struct status status;
  // The files are worth reading even if the daemon is unwell.
  ask_daemon(cli, QUERY_FLUSH, &status_schema, cli->arena, &status, err);
  return open_cache(cli, cache, err);
}
