// Reads any bytes as lld's job file.
#include "client/dtlto/job_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct error err;
  struct batch batch = {0};
  if (job_file_read(span_of(data, size), arena, &batch, &err) < 0)
    return 0;
  FOR_EACH (job, batch.jobs)
    if (!job->input || !job->index || !job->output)
      abort();
  return 0;
}
