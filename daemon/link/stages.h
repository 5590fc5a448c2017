// Takes a link through its stages, one at a time.
#pragma once

#include "common/records/link_record.h"

struct link;

struct stages {
  const struct link_stage *current;
  LIST(struct step_record) times; // The last is of the current stage.
};

void stages_start(struct link *link);

// A stage calls one of these when it is through, unless it has ended the link.
void stages_next(struct link *link);
void stages_return_to_plan(struct link *link);

void stages_stop(struct link *link); // When the link ends.
