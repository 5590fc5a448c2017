#include "client/ld/survey.h"

#include "client/ld/lazy.h"
#include "client/ld/natives.h"
#include "client/ld/peek.h"
#include "client/ld/script.h"
#include "client/ld/search.h"
#include "client/ld/target.h"
#include "client/ld/versions.h"
#include "common/base/io.h"
#include "common/formats/symbol_table.h"

#include <elf.h>
#include <unistd.h>

enum { MOST_SCRIPT_NESTING = 32 };

// What --push-state saves.
struct state {
  bool is_static;
  bool is_whole_archive;
  const struct state *saved;
};

struct survey {
  struct command *command;
  GHashTable *kinds; // Of the files that were seen, by path.
  LIST(struct native_input) natives;
  text_list shared_libraries;
  struct state state;
  bool is_grouped; // After --start-group.
  bool is_lazy;    // After --start-lib.
  bool is_binary;  // After --format=binary.
  int depth;
};

static enum file_kind survey_file(struct survey *survey, const char *path);

static void note_bitcode(struct survey *survey, const char *path,
                         bool is_member) {
  struct command *command = survey->command;
  command->has_bitcode = true;
  list_push(command->arena, command->handover.files,
            (struct bitcode_file){path, is_member &&
                                            !survey->state.is_whole_archive});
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
static bool survey_archive(struct survey *survey, struct archive *archive) {
  struct command *command = survey->command;
  const char *path = archive->path;
  member_list bitcode = {0};
  for (struct archive_member member; archive_next(archive, &member);) {
    const char *own_path =
        archive->is_thin ? open_thin_member(command, archive, &member) : NULL;
    if (bitcode_has_magic(span_of(member.magic, sizeof member.magic))) {
      if (own_path || !bitcode.count)
        note_bitcode(survey, own_path ?: path, true);
      list_push(command->arena, bitcode,
                (struct lazy_member){member.offset, member.size, own_path});
    } else if (!bitcode.count && is_system_file(path)) {
      break;
    } else if (memcmp(member.magic, ELFMAG, SELFMAG) == 0) {
      list_push(command->arena, survey->natives,
                own_path
                    ? (struct native_input){own_path}
                    : (struct native_input){path, member.offset, member.size});
    }
  }
  if (bitcode.count)
    lazy_note_archive(command, archive, bitcode);
  return bitcode.count;
}

static const char *find_library(const struct survey *survey, const char *name) {
  return search_library(survey->command, name, survey->state.is_static);
}

static void survey_script(struct survey *survey, const char *path) {
  struct command *command = survey->command;
  g_autoptr(GBytes) text = path ? peek_file(command, path) : NULL;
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
  ssize_t size = pread(fd, &start, sizeof start, 0);
  for (enum linker i = LINKER_MOLD; !size && i < LINKER_BFD; i++)
    command_rule_out(command, i, "it rejects the empty file %s", path);
  if (size < 0)
    peek_failed(command, path);
  if (size <= 0)
    return FILE_OTHER;
  if (bitcode_has_magic(span_of(&start, sizeof start))) {
    note_bitcode(survey, path, survey->is_lazy);
    if (survey->is_lazy)
      lazy_note_file(command, path);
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
  else if (archive_open(&archive, fd, path, command->arena))
    return survey_archive(survey, &archive) ? FILE_BITCODE_ARCHIVE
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
  auto_fd fd = peek_open(survey->command, path);
  survey->depth++;
  enum file_kind kind = fd < 0 ? FILE_OTHER : survey_contents(survey, path, fd);
  survey->depth--;
  g_hash_table_insert(survey->kinds, (char *)path, GUINT_TO_POINTER(kind));
  return kind;
}

static void survey_versions(struct command *command, const char *name) {
  const char *path = search_file(command, name);
  g_autoptr(GBytes) text = path ? peek_file(command, path) : NULL;
  if (text)
    versions_read(command,
                  &(struct lexer){command->arena, span_of_bytes(text)});
}

static void survey_input(struct survey *survey, struct item *item,
                         const char *path) {
  item->path = path;
  item->kind = survey_file(survey, path);
  if (survey->is_lazy && (survey->is_grouped || item->kind != FILE_OBJECT))
    command_rule_out(survey->command, LINKER_GOLD,
                     "its --start-lib takes only objects, and in no group");
}

static void survey_item(struct survey *survey, struct item *item) {
  switch (item->role) {
  case ROLE_INPUT:
    survey_input(survey, item, item->value);
    break;
  case ROLE_LIBRARY:
    survey_input(survey, item, find_library(survey, item->value));
    break;
  case ROLE_VERSION_SCRIPT:
    survey_versions(survey->command, item->value);
    break;
  case ROLE_GROUP:
    survey->is_grouped = !survey->is_grouped;
    break;
  case ROLE_SCRIPT:
    survey_file(survey, search_file(survey->command, item->value));
    break;
  case ROLE_STATIC:
  case ROLE_DYNAMIC:
    survey->state.is_static = item->role == ROLE_STATIC;
    break;
  case ROLE_WHOLE_ARCHIVE:
  case ROLE_NO_WHOLE_ARCHIVE:
    survey->state.is_whole_archive = item->role == ROLE_WHOLE_ARCHIVE;
    break;
  case ROLE_PUSH_STATE:
    survey->state.saved =
        memcpy(arena_alloc(survey->command->arena, 1, sizeof survey->state),
               &survey->state, sizeof survey->state);
    break;
  case ROLE_POP_STATE:
    survey->state = survey->state.saved ? *survey->state.saved : survey->state;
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

// Without -m, lld takes the machine from the bitcode. The others cannot.
static void infer_emulation(struct command *command) {
  struct error ignored;
  struct bitcode bitcode;
  g_autoptr(GBytes) file =
      peek_file(command, command->handover.files.at[0].path);
  if (!file || bitcode_read(span_of_bytes(file), &bitcode, &ignored) < 0)
    return;
  const struct target *target = target_of_triple(
      arena_text(command->arena, symbol_table_triple(bitcode.symbol_table,
                                                     bitcode.string_table)));
  command->handover.emulation = target ? target->emulation : NULL;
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
  versions_review(command);
  if (!command->handover.emulation && command->handover.files.count)
    infer_emulation(command);
  return command->read_failure ? error_set(err, "%s", command->read_failure)
                               : 0;
}
