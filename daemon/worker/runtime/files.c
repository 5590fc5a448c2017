#include "daemon/worker/runtime/files.h"

#include "common/base/io.h"
#include "common/records/file_table.h"
#include "daemon/worker/bridge/internals/file_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct written {
  const char *name;
  int fd;
};

// LLVM follows a file that includes itself until memory runs out, and does not
// say how deep it is. So this bounds how often a job reads files that include.
enum { MOST_INCLUSIONS = 10000 };

static struct run *current;
static unsigned inclusions;
static LIST(struct written) written;

void files_collect(struct run *run) {
  FOR_EACH (file, written) {
    auto_fd fd = file->fd;
    if (fd < 0)
      continue;
    GBytes *data = io_read_fd(fd);
    if (data)
      list_push(run->arena, run->product.outputs,
                (struct job_output){file->name, arena_take(run->arena, data)});
    else
      run_diagnose(run, SEVERITY_ERROR,
                   arena_printf(run->arena, "%s is too large", file->name));
  }
  written.count = 0;
}

static int fail(int cause) {
  errno = cause;
  return -1;
}

// LLVM would say that there is no such file, or do without it.
static int fail_to_hold(struct run *run, const char *name) {
  int cause = errno;
  run->result.outcome = OUTCOME_UNAVAILABLE;
  run_diagnose(run, SEVERITY_ERROR,
               arena_printf(run->arena, "the worker cannot hold %s: %s", name,
                            g_strerror(cause)));
  return fail(cause);
}

static struct written *find_written(const char *name) {
  FOR_EACH (file, written)
    if (file->fd >= 0 && strcmp(file->name, name) == 0)
      return file;
  return NULL;
}

static bool resolve(struct run *run, const char *name, struct digest *id) {
  if (g_str_has_prefix(name, JOB_BLOB_PATH) &&
      digest_parse(name + strlen(JOB_BLOB_PATH), id)) {
    // Only the options' own files may be read by id, or assembly could read
    // any blob in the store.
    const struct options *options = &run->job->options;
    return digest_equal(id, &options->sample_profile) ||
           digest_equal(id, &options->profile_remapping) ||
           digest_equal(id, &options->cs_profile) ||
           digest_equal(id, &options->block_sections_list);
  }
  const struct job *job = run->job;
  const struct file *file = file_find(job->files.at, job->files.count, name);
  if (!file) {
    list_push(run->arena, run->result.want.names,
              arena_text(run->arena, span_of_text(name)));
    return false;
  }
  if (!file_find(run->reads.at, run->reads.count, name))
    list_push(run->arena, run->reads, *file);
  *id = file->id;
  return digest_is_set(id);
}

// Gives nothing once the limit is reached, which lets the assembler finish.
static struct span limit_inclusions(struct run *run, const char *name,
                                    struct span text) {
  struct span directive = span_of_text(".include");
  if (g_str_has_prefix(name, JOB_BLOB_PATH) || !text.size ||
      !memmem(text.data, text.size, directive.data, directive.size) ||
      ++inclusions <= MOST_INCLUSIONS)
    return text;
  if (!run->failed)
    run_diagnose(run, SEVERITY_ERROR,
                 arena_printf(run->arena,
                              "%s: files include others more than %d times; "
                              "does one include itself?",
                              name, MOST_INCLUSIONS));
  return span_of(NULL, 0);
}

static int open_for_reading(struct run *run, const char *name) {
  struct digest id;
  g_autoptr(GBytes) data = resolve(run, name, &id) ? run_blob(run, &id) : NULL;
  if (!data)
    return fail(ENOENT);
  auto_fd fd = memfd_create("input", MFD_CLOEXEC);
  if (fd < 0 ||
      io_write_all(fd, limit_inclusions(run, name, span_of_bytes(data))) < 0 ||
      lseek(fd, 0, SEEK_SET) < 0)
    return fail_to_hold(run, name);
  return g_steal_fd(&fd);
}

static int open_for_writing(struct run *run, const char *name, int flags) {
  struct written *file = find_written(name);
  if (!file) {
    int fd = memfd_create("output", MFD_CLOEXEC);
    if (fd < 0)
      return fail_to_hold(run, name);
    list_push(run->arena, written,
              (struct written){arena_text(run->arena, span_of_text(name)), fd});
    file = &written.at[written.count - 1];
  }
  if ((flags & O_TRUNC) && ftruncate(file->fd, 0) < 0)
    return -1;
  lseek(file->fd, 0, (flags & O_APPEND) ? SEEK_END : SEEK_SET);
  return fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
}

static int files_open(const char *name, int flags) {
  RUN_LOCK;
  return (flags & O_ACCMODE) == O_RDONLY
             ? open_for_reading(current, name)
             : open_for_writing(current, name, flags);
}

static int files_stat(const char *name, struct stat *status) {
  RUN_LOCK;
  const struct written *file = find_written(name);
  if (file)
    return fstat(file->fd, status);
  auto_fd fd = open_for_reading(current, name);
  return fd < 0 ? -1 : fstat(fd, status);
}

static int files_remove(const char *name) {
  RUN_LOCK;
  struct written *file = find_written(name);
  if (!file)
    return fail(ENOENT);
  close(g_steal_fd(&file->fd));
  return 0;
}

void files_route(struct run *run) {
  static const struct file_calls calls = {files_open, files_stat, files_remove};
  current = run;
  inclusions = 0;
  bridge_route_files(run ? &calls : NULL);
}
