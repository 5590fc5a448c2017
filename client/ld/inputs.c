#include "client/ld/inputs.h"

#include "client/ld/natives.h"
#include "client/ld/peek.h"
#include "client/ld/script.h"
#include "client/ld/search.h"
#include "common/base/io.h"
#include "common/formats/archive.h"
#include "common/formats/bitcode.h"

#include <elf.h>
#include <unistd.h>

enum { MOST_SCRIPT_NESTING = 32 };

// What --push-state saves.
struct state {
  bool is_static;
  const struct state *saved;
};

struct scan {
  struct command *command;
  GHashTable *kinds; // Of the files that were seen, by path.
  LIST(struct native_input) natives;
  struct state state;
  bool is_binary; // After --format=binary.
  int depth;
};

static enum file_kind scan_file(struct scan *scan, const char *path);

static void note_bitcode(struct command *command, const char *path) {
  command->has_bitcode = true;
  list_push(command->arena, command->config.files, path);
}

static const char *open_thin_member(struct command *command,
                                    const struct archive *archive,
                                    struct archive_member *member) {
  const char *own_path = archive_member_path(archive, member);
  auto_fd fd = peek_open(command, own_path);
  if (fd < 0 || io_read_all(fd, member->magic, sizeof member->magic) < 0)
    memset(member->magic, 0, sizeof member->magic);
  return own_path;
}

// The system's archives have thousands of members, all built in one way.
static bool is_system_file(const char *path) {
  static const char *const folders[] = {
      "/usr/lib/", "/usr/lib32/", "/usr/lib64/",     "/lib/",
      "/lib32/",   "/lib64/",     "/usr/bin/../lib/"};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    if (g_str_has_prefix(path, folders[i]))
      return true;
  return false;
}

// Returns whether the archive has bitcode.
static bool scan_archive(struct scan *scan, struct archive *archive) {
  struct command *command = scan->command;
  const char *path = archive->path;
  bool has_bitcode = false;
  for (struct archive_member member; archive_next(archive, &member);) {
    const char *own_path =
        archive->is_thin ? open_thin_member(command, archive, &member) : NULL;
    if (bitcode_has_magic(span_of(member.magic, sizeof member.magic))) {
      if (own_path || !has_bitcode)
        note_bitcode(command, own_path ?: path);
      has_bitcode = true;
    } else if (!has_bitcode && is_system_file(path)) {
      break;
    } else if (memcmp(member.magic, ELFMAG, SELFMAG) == 0) {
      list_push(command->arena, scan->natives,
                own_path
                    ? (struct native_input){own_path}
                    : (struct native_input){path, member.offset, member.size});
    }
  }
  return has_bitcode;
}

static const char *find_library(const struct scan *scan, const char *name) {
  return search_library(scan->command, name, scan->state.is_static);
}

static void scan_script(struct scan *scan, const char *path) {
  struct command *command = scan->command;
  g_autoptr(GBytes) text = path ? peek_file(command, path) : NULL;
  // A file with a NUL in it is no script, but something for the linker to
  // judge.
  if (!text || !g_bytes_get_size(text) ||
      memchr(span_of_bytes(text).data, 0, g_bytes_get_size(text)))
    return;
  text_list inputs = {0};
  script_read(command, span_of_bytes(text), &inputs);
  FOR_EACH (name, inputs)
    scan_file(scan, g_str_has_prefix(*name, "-l")
                        ? find_library(scan, *name + 2)
                        : search_for_script(command, path, *name));
}

static enum file_kind scan_contents(struct scan *scan, const char *path,
                                    int fd) {
  struct command *command = scan->command;
  Elf64_Ehdr start = {0};
  ssize_t size = pread(fd, &start, sizeof start, 0);
  if (size < 0)
    peek_failed(command, path);
  if (size <= 0)
    return FILE_OTHER;
  if (bitcode_has_magic(span_of(&start, sizeof start))) {
    note_bitcode(command, path);
    return FILE_OBJECT;
  }
  bool is_elf = memcmp(start.e_ident, ELFMAG, SELFMAG) == 0;
  if (is_elf && start.e_type == ET_REL) {
    if (!is_system_file(path))
      list_push(command->arena, scan->natives, (struct native_input){path});
    return FILE_OBJECT;
  }
  struct archive archive;
  if (archive_open(&archive, fd, path, command->arena))
    return scan_archive(scan, &archive) ? FILE_BITCODE_ARCHIVE
                                        : FILE_NATIVE_ARCHIVE;
  if (!is_elf)
    scan_script(scan, path);
  return FILE_OTHER;
}

// `path` may be NULL.
static enum file_kind scan_file(struct scan *scan, const char *path) {
  void *known = NULL;
  if (!path || scan->is_binary || scan->depth == MOST_SCRIPT_NESTING ||
      g_hash_table_lookup_extended(scan->kinds, path, NULL, &known))
    return GPOINTER_TO_UINT(known);
  // A script may name itself.
  g_hash_table_insert(scan->kinds, (char *)path, NULL);
  auto_fd fd = peek_open(scan->command, path);
  scan->depth++;
  enum file_kind kind = fd < 0 ? FILE_OTHER : scan_contents(scan, path, fd);
  scan->depth--;
  g_hash_table_insert(scan->kinds, (char *)path, GUINT_TO_POINTER(kind));
  return kind;
}

static void scan_input(struct scan *scan, struct item *item, const char *path) {
  item->path = path;
  item->kind = scan_file(scan, path);
}

static void scan_item(struct scan *scan, struct item *item) {
  switch (item->role) {
  case ROLE_INPUT:
    scan_input(scan, item, item->value);
    break;
  case ROLE_LIBRARY:
    scan_input(scan, item, find_library(scan, item->value));
    break;
  case ROLE_SCRIPT:
    scan_file(scan, search_file(scan->command, item->value));
    break;
  case ROLE_STATIC:
  case ROLE_DYNAMIC:
    scan->state.is_static = item->role == ROLE_STATIC;
    break;
  case ROLE_PUSH_STATE:
    scan->state.saved =
        memcpy(arena_alloc(scan->command->arena, 1, sizeof scan->state),
               &scan->state, sizeof scan->state);
    break;
  case ROLE_POP_STATE:
    scan->state = scan->state.saved ? *scan->state.saved : scan->state;
    break;
  case ROLE_FORMAT:
    scan->is_binary = strcmp(item->value, "binary") == 0;
    break;
  default:
    break;
  }
}

int inputs_scan(struct command *command, struct error *err) {
  g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
  struct scan scan = {command, kinds};
  FOR_EACH (item, command->items)
    scan_item(&scan, item);
  if (command->has_bitcode || command->config.uses_fat_objects)
    natives_examine(command, scan.natives.at, scan.natives.count);
  return command->read_failure ? error_set(err, "%s", command->read_failure)
                               : 0;
}
