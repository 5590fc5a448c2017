#include "common/records/bundle.h"

static SCHEMA(bundled_blob, FIELD(bundled_blob, id), FIELD(bundled_blob, data));
SCHEMA(bundle, FIELD(bundle, error), FIELD(bundle, version),
       FIELD(bundle, worker), CHILD(bundle, job, job),
       CHILD_LIST(bundle, blobs, bundled_blob));
