#include "common/wire/messages.h"

SCHEMA(hello, FIELD(hello, installation), FIELD(hello, token),
       FIELD(hello, peer), FIELD(hello, wants_lasting));
SCHEMA(welcome, FIELD(welcome, refusal), FIELD(welcome, retiring),
       FIELD(welcome, pid), FIELD(welcome, producer));
SCHEMA(input, FIELD(input, name), FIELD(input, id), FIELD(input, resolutions));
SCHEMA(shard, FIELD(shard, input), FIELD(shard, index),
       FIELD_LIST(shard, sources), FIELD(shard, dwo_name),
       FIELD(shard, dwo_output), FIELD(shard, remarks_output));
SCHEMA(file, FIELD(file, name), FIELD(file, id));
SCHEMA(files, CHILD_LIST(files, files, file));
SCHEMA(link_request, FIELD(link_request, output),
       FIELD(link_request, directory), CHILD(link_request, options, options),
       CHILD_LIST(link_request, inputs, input),
       CHILD_LIST(link_request, shards, shard),
       CHILD_LIST(link_request, option_files, file),
       FIELD_LIST(link_request, settings), FIELD(link_request, metered),
       FIELD(link_request, wants_contents), FIELD(link_request, will_report),
       FIELD(link_request, elapsed_us));
SCHEMA(link_report, FIELD(link_report, output), FIELD(link_report, directory),
       FIELD(link_report, elapsed_us), FIELD(link_report, fallback),
       FIELD(link_report, error), FIELD(link_report, will_report));
SCHEMA(want, FIELD_LIST(want, blobs), FIELD_LIST(want, names));
SCHEMA(blob, FIELD(blob, id), FIELD(blob, lz4));
SCHEMA(slots, FIELD(slots, count));
SCHEMA(progress, FIELD(progress, done), FIELD(progress, total),
       FIELD(progress, running), FIELD(progress, wanted),
       FIELD(progress, remaining_ms));
SCHEMA(diagnostic, FIELD(diagnostic, severity), FIELD(diagnostic, text));
SCHEMA(output, FIELD(output, name), FIELD(output, lz4), FIELD(output, path),
       FIELD(output, offset), FIELD(output, size), FIELD(output, id));
static SCHEMA(object, FIELD(object, task), FIELD(object, path),
              FIELD(object, size), FIELD(object, lz4), FIELD(object, source));
SCHEMA(done, FIELD(done, outcome), FIELD(done, reason),
       CHILD_LIST(done, objects, object), FIELD(done, symbol_table),
       FIELD(done, string_table));
SCHEMA(query, FIELD(query, kind));
SCHEMA(answer, FIELD(answer, error), FIELD(answer, record));
SCHEMA(status, FIELD(status, pid), FIELD(status, version), FIELD(status, dir),
       FIELD(status, uptime_ms), FIELD(status, links),
       FIELD(status, running_jobs), FIELD(status, queued_jobs),
       FIELD(status, workers), FIELD(status, cores),
       FIELD(status, memory_budget_bytes), FIELD(status, cache_limit_bytes));
SCHEMA(sweep, FIELD(sweep, entries), FIELD(sweep, bytes),
       FIELD(sweep, removed_entries), FIELD(sweep, removed_bytes));
