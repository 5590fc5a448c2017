#include "client/doctor/doctor.h"

static SCHEMA(finding, FIELD(finding, check), FIELD(finding, status),
              FIELD(finding, detail), FIELD(finding, advice));
SCHEMA(findings, CHILD_LIST(findings, checks, finding));

void doctor_note(struct doctor *doctor, const char *check, const char *status,
                 const char *advice, const char *format, ...) {
  va_list args;
  va_start(args, format);
  g_autofree char *detail = g_strdup_vprintf(format, args);
  va_end(args);
  list_push(doctor->arena, doctor->findings.checks,
            (struct finding){check, status,
                             arena_text(doctor->arena, span_of_text(detail)),
                             advice});
}
