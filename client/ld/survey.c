#include "client/ld/survey.h"

#include "client/ld/archive.h"
#include "client/ld/libcalls.h"
#include "client/ld/natives.h"
#include "client/ld/script.h"
#include "client/ld/search.h"
#include "client/lib/mapping.h"
#include "proto/base/io.h"
#include "proto/bitcode/symbol_table.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

enum { MOST_SCRIPT_NESTING = 32 };

struct survey {
  struct command *command;
  GHashTable *kinds; // Of the files that were seen, by path.
  LIST(struct native_input) natives;
  text_list shared_libraries;
  // One bit for each level of --push-state, with the current state lowest.
  uint64_t static_states;
  bool is_lazy;   // After --start-lib.
  bool is_binary; // After --format=binary.
  int depth;
};

static enum file_kind survey_file(struct survey *survey, const char *path);

static void note_definition(struct command *command, const char *name) {
  if (libcalls_contain(name))
    list_push(command->arena, command->libcalls, name);
}

// Reads the definitions of bitcode that no archive index lists. Returns whether
// it has any.
static bool read_definitions(struct command *command, GBytes *mapping) {
  struct bitcode bitcode;
  struct ltod_symbols table;
  struct error ignored;
  if (!mapping ||
      bitcode_read(span_of_bytes(mapping), &bitcode, &ignored) < 0 ||
      symbol_table_read(bitcode.symbol_table, bitcode.string_table,
                        command->arena, &table, &ignored) < 0)
    return false;
  bool found = false;
  for (size_t i = 0; i < table.count; i++)
    if (!table.symbols[i].undefined) {
      note_definition(command, table.symbols[i].name);
      found = true;
    }
  return found;
}

static void note_bitcode(struct command *command, const char *path) {
  command->has_bitcode = true;
  list_push(command->arena, command->handover.paths, path);
}

// A bitcode member of the archive that is being surveyed.
struct member {
  uint64_t offset;
  uint64_t size;
  const char *own_path; // In a thin archive.
  bool is_indexed;
};

struct members {
  struct command *command;
  LIST(struct member) all; // By offset.
};

static int compare_offsets(const void *offset, const void *member) {
  uint64_t a = *(const uint64_t *)offset;
  uint64_t b = ((const struct member *)member)->offset;
  return (a > b) - (a < b);
}

static void on_index_entry(void *context, const char *name, uint64_t offset) {
  struct members *members = context;
  struct member *member = bsearch(&offset, members->all.at, members->all.count,
                                  sizeof *member, compare_offsets);
  if (member) {
    member->is_indexed = true;
    note_definition(members->command, name);
  }
}

// An ar that cannot read bitcode leaves its symbols out of the index. mold does
// not use the index, but the GNU linkers would never find those members.
static void read_unindexed(const struct members *members, const char *path,
                           int fd) {
  struct command *command = members->command;
  FOR_EACH (member, members->all) {
    if (member->is_indexed)
      continue;
    struct error ignored;
    g_autoptr(GBytes) mapping =
        member->own_path ? mapping_of_file(member->own_path, &ignored)
                         : mapping_of_range(fd, member->offset, member->size);
    if (!read_definitions(command, mapping))
      continue;
    for (enum linker i = LINKER_GOLD; i <= LINKER_BFD; i++)
      command_rule_out(command, i,
                       "the index of %s lacks its bitcode; run llvm-ranlib",
                       path);
  }
}

static const char *open_thin_member(struct command *command, const char *path,
                                    struct archive_member *member) {
  g_autofree char *directory = g_path_get_dirname(path);
  const char *own_path =
      *member->name == '/'
          ? member->name
          : arena_printf(command->arena, "%s/%s", directory, member->name);
  auto_fd fd = open(own_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0 || io_read_all(fd, member->magic, sizeof member->magic) < 0)
    memset(member->magic, 0, sizeof member->magic);
  return own_path;
}

// The system's archives have thousands of members, all built in one way.
static bool is_system_file(const char *path) {
  return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib") ||
         g_str_has_prefix(path, "/usr/bin/../lib");
}

// Returns whether the archive has bitcode.
static bool survey_archive(struct survey *survey, const char *path,
                           struct archive *archive) {
  struct command *command = survey->command;
  struct members members = {command};
  for (struct archive_member member; archive_next(archive, &member);) {
    const char *own_path =
        archive->is_thin ? open_thin_member(command, path, &member) : NULL;
    if (bitcode_has_magic(span_of(member.magic, sizeof member.magic))) {
      if (own_path || !members.all.count)
        note_bitcode(command, own_path ? own_path : path);
      list_push(command->arena, members.all,
                (struct member){member.offset, member.size, own_path});
    } else if (!members.all.count && is_system_file(path)) {
      break;
    } else if (memcmp(member.magic, ELFMAG, SELFMAG) == 0) {
      list_push(command->arena, survey->natives,
                own_path
                    ? (struct native_input){own_path}
                    : (struct native_input){path, member.offset, member.size});
    }
  }

  if (members.all.count) {
    if (command_has(command, ROLE_EXCLUDE_LIBS))
      command_rule_out(command, LINKER_GOLD,
                       "it does not apply --exclude-libs to the bitcode in %s",
                       path);
    archive_walk_index(archive, on_index_entry, &members);
    read_unindexed(&members, path, archive->fd);
  }
  return members.all.count;
}

static const char *find_library(const struct survey *survey, const char *name) {
  return search_library(survey->command, name, survey->static_states & 1);
}

static void survey_script(struct survey *survey, const char *path) {
  struct command *command = survey->command;
  struct error ignored;
  g_autoptr(GBytes) text = path ? io_read_file(path, &ignored) : NULL;
  // A file with a NUL in it is no script, but something for the linker to
  // judge.
  if (!text || !g_bytes_get_size(text) ||
      memchr(span_of_bytes(text).data, 0, g_bytes_get_size(text)))
    return;
  text_list inputs = {0};
  script_read(command, path, span_of_bytes(text), &inputs);
  FOR_EACH (name, inputs)
    survey_file(survey, g_str_has_prefix(*name, "-l")
                            ? find_library(survey, *name + 2)
                            : search_for_script(command, path, *name));
}

static enum file_kind survey_contents(struct survey *survey, const char *path,
                                      int fd) {
  struct command *command = survey->command;
  Elf64_Ehdr start = {0};
  if (pread(fd, &start, sizeof start, 0) <= 0)
    return FILE_OTHER;
  if (bitcode_has_magic(span_of(&start, sizeof start))) {
    note_bitcode(command, path);
    struct error ignored;
    g_autoptr(GBytes) mapping =
        survey->is_lazy ? mapping_of_file(path, &ignored) : NULL;
    read_definitions(command, mapping);
    return FILE_OBJECT;
  }
  bool is_elf = memcmp(start.e_ident, ELFMAG, SELFMAG) == 0;
  if (is_elf && start.e_type == ET_REL) {
    if (!is_system_file(path))
      list_push(command->arena, survey->natives, (struct native_input){path});
    return FILE_OBJECT;
  }
  struct archive archive;
  if (is_elf)
    list_push(command->arena, survey->shared_libraries, path);
  else if (archive_open(&archive, fd, command->arena))
    return survey_archive(survey, path, &archive) ? FILE_BITCODE_ARCHIVE
                                                  : FILE_NATIVE_ARCHIVE;
  else
    survey_script(survey, path);
  return FILE_OTHER;
}

// `path` may be NULL.
static enum file_kind survey_file(struct survey *survey, const char *path) {
  void *known = NULL;
  if (!path || survey->is_binary || survey->depth == MOST_SCRIPT_NESTING ||
      g_hash_table_lookup_extended(survey->kinds, path, NULL, &known))
    return GPOINTER_TO_UINT(known);
  // A script may name itself.
  g_hash_table_insert(survey->kinds, (char *)path, NULL);
  auto_fd fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  survey->depth++;
  enum file_kind kind = fd < 0 ? FILE_OTHER : survey_contents(survey, path, fd);
  survey->depth--;
  g_hash_table_insert(survey->kinds, (char *)path, GUINT_TO_POINTER(kind));
  return kind;
}

static void survey_item(struct survey *survey, struct item *item) {
  switch (item->role) {
  case ROLE_INPUT:
    item->kind = survey_file(survey, item->path = item->value);
    break;
  case ROLE_LIBRARY:
    item->path = find_library(survey, item->value);
    item->kind = survey_file(survey, item->path);
    break;
  case ROLE_SCRIPT:
    survey_file(survey, search_file(survey->command, item->value));
    break;
  case ROLE_STATIC:
  case ROLE_DYNAMIC:
    survey->static_states =
        (survey->static_states & ~UINT64_C(1)) | (item->role == ROLE_STATIC);
    break;
  case ROLE_PUSH_STATE:
    survey->static_states =
        survey->static_states << 1 | (survey->static_states & 1);
    break;
  case ROLE_POP_STATE:
    survey->static_states >>= 1;
    break;
  case ROLE_START_LIB:
  case ROLE_END_LIB:
    survey->is_lazy = item->role == ROLE_START_LIB;
    break;
  case ROLE_FORMAT:
    survey->is_binary = strcmp(item->value, "binary") == 0;
    break;
  default:
    break;
  }
}

// As in lld, the name is that of a library, or else that of a file.
static int survey_dependent(struct survey *survey, const char *name,
                            struct error *err) {
  struct command *command = survey->command;
  const char *path = find_library(survey, name);
  if (!path && !(path = search_file(command, name)))
    return error_set(
        err, "cannot find the library '%s', which bitcode depends on", name);
  list_push(command->arena, command->dependent_paths, path);
  survey_file(survey, path);
  return 0;
}

int survey_inputs(struct command *command, struct error *err) {
  g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
  struct survey survey = {command, kinds};
  FOR_EACH (item, command->items)
    survey_item(&survey, item);
  FOR_EACH (name, command->handover.libraries)
    if (survey_dependent(&survey, *name, err) < 0)
      return -1;
  if (command->has_bitcode || command->handover.uses_fat_objects)
    natives_examine(command, survey.natives.at, survey.natives.count);
  natives_drop_shared_libcalls(command, survey.shared_libraries);
  return 0;
}
