// The thin link of an ordinary program, on flat arrays. It makes the decisions
// of LLVM's own, which a link in verify mode compares it with, in a tenth of
// the time.
#pragma once

#include "daemon/worker/bridge/api/summary_reader.h"
#include "daemon/worker/bridge/api/thin_link.h"
#include "daemon/worker/thin_link/summaries.h"

struct thin_link {
  const struct job *job;
  struct summaries summaries;
  struct import_limits limits;
  void *context;
  void (*on_backend)(void *context, const struct bridge_backend *backend);
};

// Returns false, before any backend, if only LLVM can do the link.
bool thin_link_run(const struct thin_link *link);
