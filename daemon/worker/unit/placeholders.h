// Puts placeholders into a module, and records what each stands for. Which
// placeholder a thing gets never depends on the value that it hides.
#pragma once

#include "daemon/worker/bridge/unit/placeholders.h"
#include "daemon/worker/object/values.h"

// Whether any assembly in the module contains `text`.
bool assembly_mentions(const struct bridge_survey *survey, struct span text);

// The placeholder for the name of the .dwo file. No symbol gets it.
#define PLACEHOLDER_DWO_NAME PLACEHOLDER_NAME_MARKER "000000000000"

// Hides the suffixes of promoted locals and the numbers of local variables.
void hide_names(LLVMModuleRef module, const struct bridge_survey *survey,
                struct arena *arena, struct real_values *values);

// Lists the module's files and hides their checksums.
void hide_checksums(const struct bridge_survey *survey, struct arena *arena,
                    struct real_values *values);

// With `keep_offsets`, the distance of each line from the start of its function
// stays what a sample profile expects. False, with nothing changed, if there
// are not enough placeholders.
bool hide_lines(const struct bridge_survey *survey, bool keep_offsets,
                struct arena *arena, struct real_values *values);

// Makes the module's metadata valid again.
void reveal_lines(const struct bridge_survey *survey);
