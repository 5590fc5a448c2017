#include "client/ld/target.h"

#include <fnmatch.h>
#include <glib.h>

static const struct target targets[] = {
    {"elf_x86_64", "@(x86_64|amd64)?(-!(*x32))", "x86_64", "x86_64-linux-gnu-"},
    {"elf_i386", "i[3-9]86?(-*)", "x86_64", "i686-linux-gnu-"},
    {"aarch64linux", "@(aarch64|arm64)?(-*)", "aarch64", "aarch64-linux-gnu-"},
    {"aarch64elf", "@(aarch64|arm64)?(-*)", "aarch64", "aarch64-linux-gnu-"},
};

const struct target *target_of_emulation(const char *emulation) {
  for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
    if (g_strcmp0(emulation, targets[i].emulation) == 0)
      return &targets[i];
  return NULL;
}

bool target_takes(const struct target *target, const char *triple) {
  bool is_elf = !strstr(triple, "-apple-") && !strstr(triple, "-windows");
  return is_elf && fnmatch(target->triples, triple, FNM_EXTMATCH) == 0;
}
