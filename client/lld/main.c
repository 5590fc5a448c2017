// ld.ltod: lld, with its LTO done by the daemon.
#include "client/ld/launch.h"
#include "client/lld/lto.h"
#include "client/lld/restart.h"
#include "common/settings/settings.h"

#include <stdio.h>
#include <unistd.h>

static struct settings settings;

// This runs before LLVM's constructors, which a native linker need not wait
// for.
__attribute__((constructor(101))) static void choose_linker(int argc,
                                                            char **argv) {
  struct error err;
  if (settings_load(&settings, arena_new(), &err) < 0)
    exit_with_error(err.text);
  uint64_t linker = settings.of[SETTING_LINKER].number;
  if (linker)
    restart_in_native_linker(argv + (argc > 0), linker - 1, settings.arena);
}

int main(int argc, char **argv) {
  struct arena *arena = settings.arena;
  argv += argc > 0;
  struct command_line command = command_line_read(argv, arena);
  if (is_gcc_plugin(command.driver_plugin))
    restart_in_native_linker(argv, LINKER_BFD, arena);
  if (command.unknown)
    restart_in_linker_that_knows(&command, arena);
  int status = lto_link(&command, arena);
  // Build systems tell linkers apart by the first line, which is lld's.
  if (command.asks_version)
    puts(LD_VERSION_LINE);
  fflush(stdout);
  _exit(status);
}
