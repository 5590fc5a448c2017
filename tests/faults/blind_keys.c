// Plants a fault in a test build of the daemon or the worker: keys of one
// purpose cover the sizes of their parts, and not the contents. The purpose is
// the name of the installation's folder.
#include "common/base/digest.h"

static __thread const struct hasher *blind;

void real_init(struct hasher *hasher,
               const char *purpose) __asm__("__real_hasher_init");
void real_add(struct hasher *hasher,
              struct span data) __asm__("__real_hasher_add");
void on_init(struct hasher *hasher,
             const char *purpose) __asm__("__wrap_hasher_init");
void on_add(struct hasher *hasher,
            struct span data) __asm__("__wrap_hasher_add");

static char *program;

__attribute__((constructor)) static void find_program(void) {
  program = g_file_read_link("/proc/self/exe", NULL);
}

void on_init(struct hasher *hasher, const char *purpose) {
  g_autofree char *folder = g_strdup_printf("/%s/lib/ltod/", purpose);
  if (strstr(program, folder))
    blind = hasher;
  else if (blind == hasher)
    blind = NULL;
  real_init(hasher, purpose);
}

void on_add(struct hasher *hasher, struct span data) {
  real_add(hasher,
           hasher == blind ? span_of(&data.size, sizeof data.size) : data);
}
