// Finds a backend's entry in the module cache without importing, when only its
// sources have changed.
//
// Each backend leaves a manifest under its job's shape: its sources, its facts
// and its entry. A later job of that shape has the same options, the same
// module and the same facts about it, and imports from sources of the same
// names in the same order. Its import is then a function of what the IR mover
// reads of each source, which is that source's slice, and of the facts about
// everything else. So the new canonical module has the same bytes as the old
// one if
//
//  1. each changed source has the same canonical slice as before,
//  2. the facts are the same, apart from those about these sources' locals,
//     whose effect is in the slices, and
//  3. the old real values turn into the new ones by a one-to-one map that
//     touches nothing which an unchanged module has a share in (see remap.h).
//
// Whenever one of these cannot be shown, the backend imports as usual. It gets
// the same bytes either way.
#pragma once

#include "daemon/worker/module_cache/module_cache.h"

// Returns the job's object, or NULL. Either way the run's result lists the
// imported functions that differ from the last job of this shape.
GBytes *skip_import_try(struct run *run);

// Leaves the manifest of a job whose import had nothing to report. The entry's
// meta is the module's key, so that a remote action can carry the two together.
void skip_import_record(struct run *run, const struct module_entry *entry);
