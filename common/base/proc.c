#include "common/base/proc.h"

#include <sys/auxv.h>
#include <unistd.h>

#define OWN_PROGRAM "/proc/self/exe"

bool proc_has_self(void) {
  return access(OWN_PROGRAM, F_OK) == 0;
}

const char *proc_own_program(void) {
  return proc_has_self() ? OWN_PROGRAM
                         : (const char *)GSIZE_TO_POINTER(getauxval(AT_EXECFN));
}

static bool shows_our_namespace(void) {
  g_autofree char *self = g_file_read_link("/proc/self", NULL);
  return self && g_ascii_strtoll(self, NULL, 10) == getpid();
}

char *proc_read(pid_t pid, const char *name) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  char *text = NULL;
  if (shows_our_namespace())
    g_file_get_contents(path, &text, NULL, NULL);
  return text;
}

uint64_t proc_resident_bytes(pid_t pid) {
  g_autofree char *text = proc_read(pid, "statm");
  const char *second = text ? strchr(text, ' ') : NULL;
  return second ? g_ascii_strtoull(second, NULL, 10) * (uint64_t)getpagesize()
                : 0;
}

char proc_state(pid_t pid) {
  g_autofree char *text = proc_read(pid, "stat");
  const char *name_end = text ? g_strrstr(text, ") ") : NULL;
  return name_end ? name_end[2] : '\0';
}
