#include "common/formats/archive.h"

#include <ar.h>
#include <sys/stat.h>
#include <unistd.h>

#define THIN_MAGIC "!<thin>\n"

struct header {
  struct ar_hdr fields;
  uint8_t magic[4]; // The start of the data.
};

static uint64_t read_decimal(const char *digits, size_t size) {
  uint64_t number = 0;
  for (size_t i = 0; i < size && g_ascii_isdigit(digits[i]); i++)
    number = (number * 10) + (uint64_t)(digits[i] - '0');
  return number;
}

static bool read_header(const struct archive *archive, uint64_t offset,
                        struct header *header, uint64_t *size) {
  *header = (struct header){0};
  if (pread(archive->fd, header, sizeof *header, (off_t)offset) <
          ARCHIVE_HEADER_BYTES ||
      memcmp(header->fields.ar_fmag, ARFMAG, strlen(ARFMAG)) != 0)
    return false;
  *size = read_decimal(header->fields.ar_size, sizeof header->fields.ar_size);
  return true;
}

static struct span read_table(const struct archive *archive, uint64_t offset,
                              uint64_t size) {
  if (size > archive->size)
    return span_of(NULL, 0);
  void *data = arena_alloc(archive->arena, size + 1, 1);
  bool whole = pread(archive->fd, data, size, (off_t)offset) == (ssize_t)size;
  return span_of(data, whole ? size : 0);
}

// The index and the table of long names come first, under names that start
// with a slash and no digit.
static void read_tables(struct archive *archive) {
  struct header header;
  uint64_t size = 0;
  const char *name = header.fields.ar_name;
  for (int i = 0;
       i < 3 && read_header(archive, archive->next, &header, &size) &&
       name[0] == '/' && !g_ascii_isdigit(name[1]);
       i++) {
    uint64_t offset = archive->next + ARCHIVE_HEADER_BYTES;
    archive->next = offset + size + (size % 2);
    if (name[1] == '/') {
      archive->long_names = read_table(archive, offset, size);
    }
  }
}

bool archive_open(struct archive *archive, int fd, const char *path,
                  struct arena *arena) {
  char magic[ARCHIVE_MAGIC_BYTES];
  struct stat status;
  if (pread(fd, magic, sizeof magic, 0) != sizeof magic ||
      fstat(fd, &status) < 0)
    return false;
  *archive = (struct archive){fd,
                              path,
                              arena,
                              (uint64_t)status.st_size,
                              memcmp(magic, THIN_MAGIC, sizeof magic) == 0,
                              sizeof magic};
  if (!archive->is_thin && memcmp(magic, ARMAG, sizeof magic) != 0)
    return false;
  read_tables(archive);
  return true;
}

static const char *read_name(const struct archive *archive,
                             const struct ar_hdr *fields) {
  struct span name = span_of(fields->ar_name, sizeof fields->ar_name);
  int end = '/';
  if (name.data[0] == '/') {
    uint64_t offset = read_decimal(fields->ar_name + 1, name.size - 1);
    if (offset >= archive->long_names.size)
      return "";
    name = span_of(archive->long_names.data + offset,
                   archive->long_names.size - offset);
    end = '\n';
  }
  const uint8_t *stop = memchr(name.data, end, name.size);
  if (stop)
    name.size = (size_t)(stop - name.data);
  if (name.size && name.data[name.size - 1] == '/')
    name.size--;
  return arena_text(archive->arena, name);
}

bool archive_member_at(const struct archive *archive, uint64_t offset,
                       struct archive_member *member) {
  struct header header;
  if (!read_header(archive, offset - ARCHIVE_HEADER_BYTES, &header,
                   &member->size))
    return false;
  member->name = read_name(archive, &header.fields);
  member->offset = offset;
  memcpy(member->magic, header.magic, sizeof member->magic);
  return archive->is_thin || offset + member->size <= archive->size;
}

bool archive_next(struct archive *archive, struct archive_member *member) {
  if (!archive_member_at(archive, archive->next + ARCHIVE_HEADER_BYTES, member))
    return false;
  archive->next = member->offset;
  if (!archive->is_thin)
    archive->next += member->size + (member->size % 2);
  return true;
}

const char *archive_member_path(const struct archive *archive,
                                const struct archive_member *member) {
  g_autofree char *directory = g_path_get_dirname(archive->path);
  return g_path_is_absolute(member->name)
             ? member->name
             : arena_printf(archive->arena, "%s/%s", directory, member->name);
}
