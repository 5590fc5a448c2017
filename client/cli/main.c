// ltod: controls the daemon, and shows what links did.
#include "client/cli/cli.h"
#include "common/base/display.h"
#include "common/records/job.h"

#include <locale.h>

static const struct command commands[] = {
    {"status", "", "Show whether a daemon runs, and how busy it is",
     status_command, .takes_json = true},
    {"stats", "", "Show what all links have compiled and reused", stats_command,
     .takes_json = true},
    {"explain", "[LINK]", "Say why each module of a link was rebuilt",
     explain_command, .takes_json = true, .max_operands = 1},
    {"report", "[LINK [LINK]]", "Show where a link's time went, or compare two",
     report_command, .takes_json = true, .max_operands = 2},
    {"history", "", "List the latest links", history_command,
     .takes_json = true},
    {"top", "", "Watch the links and jobs that are running", top_command,
     .takes_json = true},
    {"replay", "BUNDLE", "Run a job again that crashed or ran out of time",
     replay_command, .max_operands = 1},
    {"config", "[SETTING]", "Show the settings, and where each comes from",
     config_command, .takes_json = true, .max_operands = 1},
    {"cache", "verify|prune|clear",
     "Remove what is damaged, what is over the size limit, or all",
     cache_command, .takes_json = true, .max_operands = 1},
    {"doctor", "[FILE|DIRECTORY]...",
     "Check the toolchain and a build's bitcode", doctor_command,
     .takes_json = true, .max_operands = UINT_MAX},
    {"backend", "CLANG ARGUMENT...",
     "Run a -fthinlto-index= compile through the daemon", backend_command,
     .max_operands = UINT_MAX, .wraps_command = true},
    {"start", "", "Start a daemon in the background that stays", start_command},
    {"serve", "", "Run the daemon in the foreground", serve_command},
    {"stop", "", "Stop the daemon, and wait until it has gone", stop_command},
};

static void print_usage(FILE *out) {
  fputs("Usage: ltod COMMAND [OPTION...]\n\n"
        "To link through ltod, give clang -flto=thin -fuse-ld=ltod.\n"
        "The first link starts the daemon.\n\n"
        "Commands:\n",
        out);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    display_line(out, "  %-9s %s", commands[i].name, commands[i].summary);
  fputs(
      "\nOptions:\n"
      "  --help    Show this, or after a command, its options\n"
      "  --version Show the version\n\n"
      "Every setting is an option of every command too, such as --dir=DIR.\n"
      "A LINK is a number from the history, 'last', 'previous' or an output.\n",
      out);
}

static int run_command(char **words, struct error *err) {
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (strcmp(commands[i].name, words[0]) == 0) {
      g_autoptr(arena_t) arena = arena_new();
      return commands[i].run(&(struct cli){&commands[i], arena, words + 1},
                             err);
    }
  display_line(stderr, "ltod: there is no command '%s'%s", words[0],
               *words[0] == '-' ? "; options follow the command" : "");
  display_line(stderr, "Try 'ltod --help'.");
  return CLI_MISUSED;
}

static int run(char **words, struct error *err) {
  static const char *const help[] = {"--help", "-h", "help", NULL};
  if (!words[0]) {
    print_usage(stderr);
    return CLI_MISUSED;
  }
  if (strcmp(words[0], "--version") == 0)
    puts(JOB_VERSION);
  else if (!g_strv_contains(help, words[0]))
    return run_command(words, err);
  else if (words[1])
    return run_command((char *[]){words[1], "--help", NULL}, err);
  else
    print_usage(stdout);
  return 0;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
  setlocale(LC_CTYPE, ""); // GLib converts its messages.
  struct error err;
  int status = run(argv + 1, &err);
  if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
    status = error_errno(&err, "cannot write the output");
  if (status >= 0)
    return status;
  display_line(stderr, "ltod: %s", err.text);
  return CLI_FAILED;
}
