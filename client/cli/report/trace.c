// The report in Chrome's trace event format, for Perfetto and chrome://tracing.
#include "client/cli/report/report.h"

static void add_name(json_t *events, const char *kind, uint32_t row,
                     const char *name) {
  json_array_append_new(events, json_pack("{ss ss si si s{so}}", "ph", "M",
                                          "name", kind, "pid", 1, "tid", row,
                                          "args", "name", json_of_text(name)));
}

static void add_span(json_t *events, const char *category, const char *name,
                     uint32_t row, uint64_t start_us, uint64_t length_us,
                     json_t *details) {
  json_array_append_new(
      events, json_pack("{ss ss so si si sI sI so}", "ph", "X", "cat", category,
                        "name", json_of_text(name), "pid", 1, "tid", row, "ts",
                        (json_int_t)start_us, "dur", (json_int_t)length_us,
                        "args", details));
}

// Samples have no time of day. Stages run in order, so each gets its share of
// the job's time.
static void add_stages(json_t *events, const struct job_record *job,
                       uint32_t row) {
  uint64_t total_us = 1;
  FOR_EACH (sample, job->samples)
    total_us += sample->us;
  uint64_t start_us = job->start_us;
  for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
    const struct sample *longest = NULL;
    uint64_t cpu_us = 0;
    FOR_EACH (sample, job->samples)
      if (g_str_equal(sample->stage, stage_names[stage])) {
        cpu_us += sample->us;
        longest = longest && longest->us > sample->us ? longest : sample;
      }
    if (!longest)
      continue;
    uint64_t length_us =
        (uint64_t)((double)job->wall_us * (double)cpu_us / (double)total_us);
    add_span(events, "stage", stage_names[stage], row, start_us, length_us,
             json_pack("{sI so}", "cpu_us", (json_int_t)cpu_us, "costliest",
                       json_of_record(&sample_schema, longest)));
    start_us += length_us;
  }
}

static json_t *details_of(const struct job_record *job) {
  json_t *reasons = json_array();
  FOR_EACH (reason, job->reasons)
    json_array_append_new(reasons, json_of_text(reason->text));
  return json_pack("{so sI sI so}", "rung", json_of_text(job->rung), "cpu_us",
                   (json_int_t)job->cpu_us, "peak_bytes",
                   (json_int_t)job->peak_bytes, "reasons", reasons);
}

void report_print_trace(const struct report *report) {
  const struct link_record *link = &report->link;
  json_t *events = json_array();
  add_name(events, "process_name", 0, link->output);
  add_name(events, "thread_name", 0, "link");
  add_span(events, "link", link->output, 0, 0, link->wall_us,
           json_of_record(&counters_schema, &link->counters));
  FOR_EACH (step, link->steps)
    add_span(events, "step", step->name, 0, step->start_us, step->wall_us,
             json_object());
  uint32_t rows = 0;
  FOR_EACH (bar, report->analysis.bars) {
    const struct job_record *job = bar->job;
    uint32_t row = bar->row + 1;
    if (row > rows)
      add_name(events, "thread_name", row, job->remote ? "farm" : "core");
    rows = MAX(rows, row);
    add_span(events, "job", job->module, row, job->start_us, job->wall_us,
             details_of(job));
    add_stages(events, job, row);
  }
  json_print(
      json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ms"));
}
