// Output for programs.
#pragma once

#include "common/wire/messages.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// JSON has only Unicode, so a byte that is not UTF-8 becomes U+FFFD.
json_t *json_of_text(const char *text);

// An object with the record's fields. Bytes are in Base64, digests in hex.
json_t *json_of_record(const struct schema *schema, const void *record);

// With a `pid` of 0, it says that no daemon is running.
json_t *json_of_status(const struct status *status);

// Prints `value`, which it takes.
void json_print(json_t *value);
