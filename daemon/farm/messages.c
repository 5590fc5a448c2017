#include "daemon/farm/messages.h"

SCHEMA(farm_settings, FIELD_LIST(farm_settings, assignments));
SCHEMA(farm_request, FIELD(farm_request, id), FIELD(farm_request, verb),
       FIELD(farm_request, job), FIELD(farm_request, link_id),
       FIELD(farm_request, build_id), FIELD(farm_request, seeks_manifest),
       FIELD(farm_request, must_share));
SCHEMA(farm_reply, FIELD(farm_reply, id), FIELD(farm_reply, answer),
       FIELD(farm_reply, reason), CHILD(farm_reply, result, job_result),
       FIELD(farm_reply, executed), FIELD(farm_reply, sent_bytes),
       FIELD(farm_reply, received_bytes), FIELD(farm_reply, has_manifest));
