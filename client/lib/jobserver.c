#include "client/lib/jobserver.h"

#include "client/lib/cleanup.h"
#include "common/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// It lives in memory that is shared with the cleanup process, which returns the
// tokens if this process dies.
struct jobserver {
  int fd;
  struct cleanup cleanup;
  uint32_t token_count;
  uint8_t tokens[4000]; // Zero beyond the count.
};

static int open_fifo(const char *path) {
  // Opening anew gives us our own O_NONBLOCK, which make must not see.
  auto_fd fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  struct stat status;
  return fd >= 0 && fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode)
             ? g_steal_fd(&fd)
             : -1;
}

// make leaves "R,W" in the flags even for a recipe that it gives no
// descriptors, so the numbers may have been reused for anything.
static int open_pipe(const char *numbers) {
  g_auto(GStrv) parts = g_strsplit(numbers, ",", 2);
  struct stat ends[2];
  for (int i = 0; i < 2; i++) {
    gint64 fd = 0;
    if (!parts[i] ||
        !g_ascii_string_to_signed(parts[i], 10, 0, INT_MAX, &fd, NULL) ||
        fstat((int)fd, &ends[i]) < 0 || !S_ISFIFO(ends[i].st_mode))
      return -1;
  }
  if (ends[0].st_dev != ends[1].st_dev || ends[0].st_ino != ends[1].st_ino)
    return -1;
  g_autofree char *path = g_strconcat("/proc/self/fd/", parts[0], NULL);
  return open_fifo(path);
}

// make puts a backslash before a space or a backslash, and doubles a dollar
// sign. Other servers write the path as it is.
static int open_named_fifo(const char *text) {
  g_autoptr(GString) unescaped = g_string_new(NULL);
  for (const char *next = text; *next && *next != ' '; next++) {
    next += (*next == '\\' && next[1]) || g_str_has_prefix(next, "$$");
    g_string_append_c(unescaped, *next);
  }
  int fd = open_fifo(unescaped->str);
  for (const char *end = text; fd < 0 && *end;) {
    end = strchrnul(end + 1, ' ');
    g_autofree char *path = g_strndup(text, (size_t)(end - text));
    fd = open_fifo(path);
  }
  return fd;
}

static int open_last_named(const char *makeflags) {
  const char *value = NULL;
  // Variables follow the word "--".
  for (const char *word = makeflags; *word && !g_str_has_prefix(word, "-- ");) {
    if (g_str_has_prefix(word, "--jobserver-auth=") ||
        g_str_has_prefix(word, "--jobserver-fds="))
      value = strchr(word, '=') + 1;
    word = strchrnul(word, ' ');
    word += strspn(word, " ");
  }
  if (!value)
    return -1;
  if (g_str_has_prefix(value, "fifo:"))
    return open_named_fifo(value + strlen("fifo:"));
  g_autofree char *numbers = g_strndup(value, strcspn(value, " "));
  return open_pipe(numbers);
}

struct jobserver *jobserver_open(const char *makeflags) {
  auto_fd fd = makeflags ? open_last_named(makeflags) : -1;
  if (fd < 0)
    return NULL;
  struct jobserver *jobserver =
      mmap(NULL, sizeof *jobserver, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (jobserver == MAP_FAILED)
    return NULL;
  jobserver->fd = g_steal_fd(&fd);
  return jobserver;
}

static void return_all(void *context) {
  struct jobserver *jobserver = context;
  // The process may have died between reading a token and counting it.
  if (jobserver->token_count < sizeof jobserver->tokens &&
      jobserver->tokens[jobserver->token_count])
    jobserver->token_count++;
  jobserver_shrink(jobserver, 1);
}

void jobserver_close(struct jobserver *jobserver) {
  if (!jobserver)
    return;
  return_all(jobserver);
  cleanup_finish(&jobserver->cleanup);
  close(jobserver->fd);
  munmap(jobserver, sizeof *jobserver);
}

int jobserver_fd(const struct jobserver *jobserver) {
  return jobserver->fd;
}

uint32_t jobserver_slots(const struct jobserver *jobserver) {
  return jobserver->token_count + 1;
}

bool jobserver_grow(struct jobserver *jobserver, uint32_t slots) {
  struct error err;
  if (!jobserver->cleanup.pid &&
      cleanup_start(&jobserver->cleanup, return_all, jobserver, jobserver->fd,
                    &err) < 0)
    return false;
  while (jobserver_slots(jobserver) < slots) {
    if (jobserver->token_count == sizeof jobserver->tokens)
      return false;
    if (read(jobserver->fd, &jobserver->tokens[jobserver->token_count], 1) != 1)
      return errno == EAGAIN || errno == EINTR;
    jobserver->token_count++;
  }
  return true;
}

void jobserver_shrink(struct jobserver *jobserver, uint32_t slots) {
  while (jobserver_slots(jobserver) > MAX(slots, 1)) {
    uint8_t token = jobserver->tokens[--jobserver->token_count];
    jobserver->tokens[jobserver->token_count] = 0;
    TEMP_FAILURE_RETRY(write(jobserver->fd, &token, 1));
  }
}
