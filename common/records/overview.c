#include "common/records/overview.h"

static SCHEMA(link_view, FIELD(link_view, output), FIELD(link_view, directory),
              FIELD(link_view, elapsed_us), FIELD(link_view, remaining_us),
              FIELD(link_view, done), FIELD(link_view, total),
              FIELD(link_view, running), FIELD(link_view, queued));
static SCHEMA(job_view, FIELD(job_view, output), FIELD(job_view, module),
              FIELD(job_view, expected_us), FIELD(job_view, pid),
              FIELD(job_view, elapsed_us), FIELD(job_view, memory_bytes),
              FIELD(job_view, stage), FIELD(job_view, pass),
              FIELD(job_view, function), FIELD(job_view, function_us),
              FIELD(job_view, remote));
SCHEMA(overview, CHILD(overview, status, status),
       CHILD_LIST(overview, links, link_view),
       CHILD_LIST(overview, jobs, job_view),
       CHILD_LIST(overview, queue, job_view));
