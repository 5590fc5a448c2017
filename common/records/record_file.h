// The format of the files that describe links: counters, history and bundles.
//
//   file = magic[8] zstd-frame
//
// The magic holds the format's version. The frame has a checksum, and holds one
// record.
#pragma once

#include "common/base/record.h"

GBytes *record_file_encode(const struct schema *schema, const void *record);

// All of the record lives in `arena`.
int record_file_decode(const struct schema *schema, struct span file,
                       struct arena *arena, void *record, struct error *err);

int record_file_write(const char *path, const struct schema *schema,
                      const void *record, struct error *err);
int record_file_read(const char *path, const struct schema *schema,
                     struct arena *arena, void *record, struct error *err);

// The space that a file takes on the disk, or 0 if there is none.
uint64_t record_file_disk_bytes(const char *path);

// Removes the oldest files of `folder` until both limits are met, and returns
// the space that the rest take.
uint64_t record_file_prune(const char *folder, size_t limit_files,
                           uint64_t limit_bytes);
