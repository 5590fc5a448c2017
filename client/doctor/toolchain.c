// Checks the programs that a link runs, and the cache.
#include "client/backend/driver.h"
#include "client/doctor/doctor.h"
#include "client/ld/invoke.h"
#include "common/settings/cache_dir.h"
#include "common/settings/install.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static void check_installation(struct doctor *doctor) {
  const char *parts[] = {INSTALL_DAEMON, INSTALL_WORKER, INSTALL_PLUGIN};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *path = install_path(parts[i]);
    if (access(path, R_OK) < 0) {
      doctor_note(doctor, "installation", DOCTOR_ERROR, "Install ltod again.",
                  "%s: %s", path, g_strerror(errno));
      return;
    }
  }
  doctor_note(doctor, "installation", DOCTOR_OK, "",
              "ltod " LTOD_VERSION " with LLVM " LTOD_LLVM_VERSION);
}

static bool is_same_file(const char *left, const char *right) {
  struct stat a;
  struct stat b;
  return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static void check_path(struct doctor *doctor) {
  g_autofree char *own = install_path("bin/" LD_PROGRAM);
  g_autofree char *folder = g_path_get_dirname(own);
  const char *found = invoke_find_program(LD_PROGRAM, doctor->arena);
  const char *advice =
      arena_printf(doctor->arena, "Put %s first on PATH.", folder);
  if (!found)
    doctor_note(doctor, "path", DOCTOR_ERROR, advice,
                "-fuse-ld=ltod will not find " LD_PROGRAM);
  else if (!is_same_file(found, own))
    doctor_note(doctor, "path", DOCTOR_WARNING, advice,
                "%s is of another installation", found);
  else
    doctor_note(doctor, "path", DOCTOR_OK, "", "%s", found);
}

// Debian's clang-N package brings no plain clang.
static const char *compiler_name(struct arena *arena) {
  g_autofree char *plain = g_find_program_in_path("clang");
  return g_getenv("CC")
             ?: plain ? "clang"
                      : arena_printf(arena, "clang-%u", driver_own_version());
}

static void check_compiler(struct doctor *doctor) {
  const char *name = compiler_name(doctor->arena);
  g_autofree char *command = g_strconcat(name, " --version", NULL);
  g_autofree char *text = NULL;
  g_autofree char *complaint = NULL;
  g_spawn_command_line_sync(command, &text, &complaint, NULL, NULL);
  unsigned version = driver_version(text ?: "");
  unsigned own = driver_own_version();
  const char *advice =
      arena_printf(doctor->arena, "Build with CC=clang-%u.", own);
  if (!version)
    doctor_note(doctor, "compiler", DOCTOR_ERROR, advice, "%s %s", name,
                text ? "is not clang" : "cannot be run");
  else if (version > own)
    doctor_note(doctor, "compiler", DOCTOR_WARNING, advice,
                "%s is clang %u; its links will go to its own LTO, uncached",
                name, version);
  else if (version < own)
    doctor_note(doctor, "compiler", DOCTOR_OK, "",
                "%s is clang %u, which suits " LD_PROGRAM
                "; ltod-dtlto and `ltod backend` need clang %u",
                name, version, own);
  else
    doctor_note(doctor, "compiler", DOCTOR_OK, "", "%s is clang %u", name,
                version);
}

static void check_linkers(struct doctor *doctor) {
  uint64_t chosen = doctor->settings->of[SETTING_LINKER].number;
  const char *name =
      chosen ? invoke_program_name(chosen - 1, NULL, doctor->arena) : NULL;
  const char *path = name ? invoke_find_program(name, doctor->arena)
                          : "lld " LTOD_LLVM_VERSION ", inside " LD_PROGRAM;
  if (path)
    doctor_note(doctor, "linkers", DOCTOR_OK, "", "%s", path);
  else
    doctor_note(
        doctor, "linkers", DOCTOR_ERROR, "Install it, or unset LTOD_LINKER.",
        "the setting `linker` asks for %s, which is not installed", name);
}

// The cache is made by the first link, in the nearest directory that exists.
static char *nearest_existing(const char *path) {
  char *nearest = g_strdup(path);
  while (access(nearest, F_OK) < 0 && strlen(nearest) > 1) {
    g_autofree char *child = nearest;
    nearest = g_path_get_dirname(child);
  }
  return nearest;
}

static void check_cache(struct doctor *doctor) {
  enum { LEAST_FREE_BYTES = 1 << 30 };
  static const char advice[] = "Set LTOD_DIR to a directory of your own.";
  const char *dir = doctor->settings->of[SETTING_DIR].text;
  g_autofree char *nearest = nearest_existing(dir);
  struct cache_dir cache;
  struct error err;
  struct statvfs disk;
  if (cache_dir_open(&cache, dir, false, &err) == 0) {
    cache_dir_fini(&cache);
  } else if (errno != ENOENT) {
    doctor_note(doctor, "cache", DOCTOR_WARNING, advice, "%s", err.text);
    return;
  }
  if (access(nearest, W_OK | X_OK) < 0 || statvfs(nearest, &disk) < 0) {
    doctor_note(doctor, "cache", DOCTOR_WARNING, advice, "cannot write %s: %s",
                dir, g_strerror(errno));
    return;
  }
  uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_frsize;
  g_autofree char *size = g_format_size(free_bytes);
  bool is_tight = free_bytes < LEAST_FREE_BYTES;
  doctor_note(doctor, "cache", is_tight ? DOCTOR_WARNING : DOCTOR_OK,
              is_tight ? "Free some space, or set LTOD_DIR to another disk."
                       : "",
              "%s, with %s free", dir, size);
}

void doctor_check_toolchain(struct doctor *doctor) {
  check_installation(doctor);
  check_path(doctor);
  check_compiler(doctor);
  check_linkers(doctor);
  check_cache(doctor);
}
