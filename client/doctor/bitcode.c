// Checks a build's objects for what makes links fail or defeats the cache.
#include "client/doctor/doctor.h"
#include "common/base/io.h"
#include "common/base/mapping.h"
#include "common/formats/archive.h"
#include "common/formats/elf_file.h"
#include "common/formats/module.h"

#include <fcntl.h>
#include <fts.h>

enum trouble {
  UNREADABLE,
  DAMAGED,
  FROM_GCC,
  TOO_NEW,
  FULL_LTO,
  NO_SUMMARY,
  ABSOLUTE_SOURCE,
  TROUBLE_COUNT,
};

static const struct {
  const char *check, *status, *description, *advice;
} troubles[TROUBLE_COUNT] = {
    {"unreadable", DOCTOR_ERROR, "cannot be read",
     "Check the path and its permissions."},
    {"damaged", DOCTOR_ERROR, "truncated or corrupt", "Compile it again."},
    {"gcc-lto", DOCTOR_ERROR, "compiled by gcc -flto",
     "Compile with clang -flto=thin, or without -flto."},
    {"newer-producer", DOCTOR_WARNING,
     "from an LLVM newer than " LTOD_LLVM_VERSION ", so not cached",
     "Use a compiler that is no newer than ltod's LLVM."},
    {"full-lto", DOCTOR_WARNING, "compiled for full LTO",
     "Compile with -flto=thin, so that an edit costs only the modules that it "
     "affects."},
    {"no-summary", DOCTOR_WARNING, "without a summary, so linked as full LTO",
     "Compile with -flto=thin instead of -emit-llvm."},
    {"absolute-source", DOCTOR_WARNING, "compiled from an absolute source path",
     "The first link of a checkout in another directory will reuse functions "
     "but no whole modules, and take about a quarter of a cold link's time. "
     "-ffile-prefix-map does not help. Give the compiler relative paths; "
     "ccache's base_dir does that for CMake. With -g, also add "
     "-fdebug-compilation-dir=. to the flags."},
};

struct scan {
  struct arena *arena;
  size_t modules;
  GPtrArray *producers;
  size_t counts[TROUBLE_COUNT];
  const char *examples[TROUBLE_COUNT];
};

static void note(struct scan *scan, enum trouble trouble, const char *name,
                 const char *particular) {
  if (!scan->counts[trouble]++)
    scan->examples[trouble] =
        particular ? arena_printf(scan->arena, "%s (%s)", name, particular)
                   : arena_printf(scan->arena, "%s", name);
}

static void scan_object(struct scan *scan, const char *name, struct span file) {
  struct elf_file native;
  if (elf_file_open(file, &native) &&
      elf_file_named_section(&native, ".gnu.lto_.opts").size &&
      !elf_file_named_section(&native, ".text").size)
    note(scan, FROM_GCC, name, NULL);
  struct span data = bitcode_find(file);
  struct bitcode outline;
  struct error err;
  if (!data.size)
    return;
  if (bitcode_read(data, &outline, &err) < 0) {
    note(scan, DAMAGED, name, NULL);
    return;
  }
  struct module_traits traits = module_traits_of(data, scan->arena);
  if (!*outline.producer) // An index file.
    return;
  scan->modules++;
  if (!g_ptr_array_find_with_equal_func(scan->producers, outline.producer,
                                        g_str_equal, NULL))
    g_ptr_array_add(scan->producers, g_strdup(outline.producer));
  if (bitcode_is_newer(&outline))
    note(scan, TOO_NEW, name, outline.producer);
  if (!traits.is_thin)
    note(scan, traits.has_full_summary ? FULL_LTO : NO_SUMMARY, name, NULL);
  if (g_path_is_absolute(traits.source))
    note(scan, ABSOLUTE_SOURCE, name, traits.source);
}

static void scan_archive(struct scan *scan, struct archive *archive,
                         struct span file) {
  const char *path = archive->path;
  struct archive_member member;
  while (archive_next(archive, &member)) {
    const char *name = arena_printf(scan->arena, "%s(%s)", path, member.name);
    struct error err;
    if (archive->is_thin) {
      g_autoptr(GBytes) bytes =
          mapping_of_file(archive_member_path(archive, &member), &err);
      if (bytes)
        scan_object(scan, name, span_of_bytes(bytes));
      else
        note(scan, UNREADABLE, name, NULL);
    } else if (member.offset + member.size <= file.size) {
      scan_object(scan, name, span_of(file.data + member.offset, member.size));
    }
  }
  if (archive->next < archive->size)
    note(scan, DAMAGED, path, NULL);
}

static void scan_file(struct scan *scan, const char *path) {
  struct error err;
  struct archive archive;
  g_autoptr(GBytes) bytes = mapping_of_file(path, &err);
  auto_fd fd = bytes ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    note(scan, UNREADABLE, path, NULL);
  else if (archive_open(&archive, fd, path, scan->arena))
    scan_archive(scan, &archive, span_of_bytes(bytes));
  else
    scan_object(scan, path, span_of_bytes(bytes));
}

static int by_name(const FTSENT **left, const FTSENT **right) {
  return strcmp((*left)->fts_name, (*right)->fts_name);
}

static void scan_trees(struct scan *scan, char *const *paths) {
  FTS *trees =
      fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
  if (!trees) {
    note(scan, UNREADABLE, paths[0], NULL);
    return;
  }
  for (const FTSENT *entry = NULL; (entry = fts_read(trees));) {
    if (entry->fts_info == FTS_F)
      scan_file(scan, entry->fts_path);
    else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR)
      note(scan, UNREADABLE, entry->fts_path, g_strerror(entry->fts_errno));
  }
  fts_close(trees);
}

void doctor_check_bitcode(struct doctor *doctor, char *const *paths) {
  g_autoptr(GPtrArray) producers = g_ptr_array_new_with_free_func(g_free);
  struct scan scan = {doctor->arena, .producers = producers};
  scan_trees(&scan, paths);
  g_ptr_array_add(producers, NULL);
  g_autofree char *names = g_strjoinv(", ", (char **)producers->pdata);
  if (scan.modules)
    doctor_note(doctor, "bitcode", DOCTOR_OK, "", "%zu module%s from %s",
                scan.modules, scan.modules == 1 ? "" : "s", names);
  else
    doctor_note(doctor, "bitcode", DOCTOR_WARNING, "Compile with -flto=thin.",
                "there is none, so ltod has nothing to do");
  for (enum trouble i = 0; i < TROUBLE_COUNT; i++) {
    if (!scan.counts[i])
      continue;
    const char *others =
        scan.counts[i] > 1
            ? arena_printf(doctor->arena, " and %zu more", scan.counts[i] - 1)
            : "";
    doctor_note(doctor, troubles[i].check, troubles[i].status,
                troubles[i].advice, "%s%s: %s", scan.examples[i], others,
                troubles[i].description);
  }
}
