// ld.ltod: lld, with its LTO done by the daemon.
#include "client/ld/handover.h"
#include "client/lld/lto.h"
#include "client/lld/restart.h"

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
  if (settings.of[SETTING_LINKER].number)
    restart_in_native_linker(argv + (argc > 0), &settings, settings.arena);
}

int main(int argc, char **argv) {
  struct arena *arena = settings.arena;
  argv += argc > 0;
  struct command_line command = command_line_read(argv, arena);
  if (command.driver_plugin && strstr(command.driver_plugin, "liblto_plugin"))
    restart_in_native_linker(argv, &settings, arena);
  if (command.unknown)
    restart_in_linker_that_knows(&command, &settings, arena);
  int status = lto_link(&command, arena);
  // Build systems tell linkers apart by the first line, which is lld's.
  if (command.asks_version)
    puts(LD_PROGRAM " " LTOD_VERSION
                    ", for bitcode up to LLVM " LTOD_LLVM_VERSION);
  fflush(stdout);
  _exit(status);
}
