#include "client/lld/eh_frame_hdr.h"

#include "common/formats/elf_file.h"

// The header starts with its version and the encodings of its fields. All of
// its addresses are then 32-bit distances from the header.
static const uint8_t usual_form[] = {1, 0x1b, 0x03, 0x3b};
enum { TABLE_OFFSET = 12 };

struct entry {
  int32_t start;
  int32_t fde;
};

// How a record of .eh_frame begins, if it is an FDE in the usual encoding.
struct fde {
  uint32_t length;
  uint32_t cie; // Zero in a CIE.
  int32_t start;
  uint32_t code_size;
};

struct frames {
  const uint8_t *header;
  struct span records;
};

// Reads the record at a distance from the header, and makes its start another.
static bool read_fde(const struct frames *frames, int64_t at, struct fde *fde) {
  int64_t offset = at - (frames->records.data - frames->header);
  if (offset < 0 || (uint64_t)offset + sizeof *fde > frames->records.size)
    return false;
  memcpy(fde, frames->records.data + offset, sizeof *fde);
  fde->start =
      (int32_t)(at + (int64_t)offsetof(struct fde, start) + fde->start);
  return fde->length != 0;
}

static void replace_empty(const struct frames *frames, GHashTable *empty) {
  struct fde fde;
  for (int64_t at = frames->records.data - frames->header;
       read_fde(frames, at, &fde);
       at += (int64_t)sizeof fde.length + fde.length) {
    uint8_t *entry = g_hash_table_lookup(empty, GINT_TO_POINTER(fde.start));
    if (entry && fde.cie && fde.code_size) {
      memcpy(entry, &(struct entry){fde.start, (int32_t)at},
             sizeof(struct entry));
      g_hash_table_remove(empty, GINT_TO_POINTER(fde.start));
    }
  }
}

void eh_frame_hdr_repair(uint8_t *data, size_t size) {
  struct elf_file file;
  if (!elf_file_open(span_of(data, size), &file) ||
      file.header.e_type == ET_REL)
    return;
  struct span header = elf_file_named_section(&file, ".eh_frame_hdr");
  if (header.size < TABLE_OFFSET ||
      memcmp(header.data, usual_form, sizeof usual_form) != 0)
    return;
  struct frames frames = {header.data,
                          elf_file_named_section(&file, ".eh_frame")};
  g_autoptr(GHashTable) empty = g_hash_table_new(NULL, NULL);
  struct entry entry;
  for (size_t at = TABLE_OFFSET; at + sizeof entry <= header.size;
       at += sizeof entry) {
    struct fde fde;
    memcpy(&entry, header.data + at, sizeof entry);
    if (read_fde(&frames, entry.fde, &fde) && fde.start == entry.start &&
        !fde.code_size)
      g_hash_table_insert(empty, GINT_TO_POINTER(entry.start),
                          data + (header.data - data) + at);
  }
  if (g_hash_table_size(empty))
    replace_empty(&frames, empty);
}
