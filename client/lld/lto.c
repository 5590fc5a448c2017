#include "client/lld/lto.h"

#include "client/ld/plugin_config.h"
#include "client/lib/link.h"
#include "client/lld/eh_frame_hdr.h"
#include "client/lld/restart.h"
#include "client/lld/wrap.h"
#include "common/base/limits.h"
#include "common/formats/bitcode.h"

#include <unistd.h>

#define NOT_IN_LLD "this link needs lld's own LTO, which has no -plugin-opt=%s"

struct lto {
  const struct command_line *command;
  struct arena *arena;
  struct ltod_link *link; // From the first bitcode file on.
  // Once this is not LTOD_OK, libltod has said why, and is asked nothing more.
  enum ltod_status status;
  const char *stock_reason; // Why lld's own LTO is wanted, with no warning.
  text_list removable_wrappers;
  bool is_in_lld;
  bool has_error;
};

struct lld_input {
  struct ltod_input *opened; // NULL if libltod cannot read it.
  const char *name;
  bool may_wrap;
};

static void report(void *context, enum ltod_severity severity,
                   const char *text) {
  const struct lto *lto = context;
  if (!lto->is_in_lld || severity == LTOD_NOTICE || severity == LTOD_RAW)
    ltod_report_to_stderr(LD_PROGRAM, severity, text);
  else
    lld_report(severity, text);
}

static bool is_going(const struct lto *lto) {
  return lto->link && lto->status == LTOD_OK;
}

static void give_up(struct lto *lto, const char *format, const char *subject) {
  if (is_going(lto))
    lto->status = ltod_link_unsupported(
        lto->link, arena_printf(lto->arena, format, subject));
}

// Tells the history how the link has ended, or that this process has left it.
static void finish(struct lto *lto, const char *error) {
  if (lto->link)
    ltod_link_finish(lto->link, error);
}

static void restart(struct lto *lto, const char *option) {
  if (command_line_has(lto->command, option))
    return;
  finish(lto, NULL);
  restart_with_option(lto->command, option, lto->arena);
}

static bool suits_lld(const struct lto *lto) {
  const char *option = lto->command->daemon_option;
  if (option)
    ltod_report_to_stderr(LD_PROGRAM, LTOD_ERROR,
                          arena_printf(lto->arena, NOT_IN_LLD, option));
  return !option;
}

// The lld in this program is as old as the worker, and exports nothing of LLVM.
static void leave_to_toolchain(struct lto *lto) {
  if (lto->status == LTOD_FAILED || !suits_lld(lto))
    _exit(1);
  finish(lto, NULL);
  restart_in_toolchain_lld(lto->command, lto->arena);
}

static void begin(struct lto *lto) {
  if (!(lto->link = ltod_link_new(lto->command->output, report, lto)))
    _exit(1);
  ltod_link_set_flags(
      lto->link, LTOD_IN_MEMORY | LTOD_WILL_FINISH |
                     (lto->command->daemon_option ? 0 : LTOD_HAS_FALLBACK));
  const char *plugin = lto->command->pass_plugin ?: lto->command->llvm_plugin;
  if (plugin) {
    give_up(lto, "ltod cannot load pass plugins (%s)", plugin);
    leave_to_toolchain(lto);
  }
}

static void *on_bitcode(void *context, const char *name, struct span data) {
  struct lto *lto = context;
  struct lld_input *input = arena_alloc(lto->arena, 1, sizeof *input);
  input->name = arena_text(lto->arena, span_of_text(name));
  if (!lto->link)
    begin(lto);
  // If the file is damaged, lld says how.
  struct bitcode outline;
  struct error ignored;
  if (data.size > LIMIT_BLOB_BYTES ||
      bitcode_read(data, &outline, &ignored) < 0)
    return input;
  if (is_going(lto))
    lto->status =
        ltod_link_open(lto->link, name, data.data, data.size, &input->opened);
  if (bitcode_is_newer(&outline))
    leave_to_toolchain(lto);
  input->may_wrap = lto->command->wrapped.count &&
                    memmem(outline.string_table.data ?: data.data,
                           outline.string_table.size ?: data.size,
                           WRAPPER_PREFIX, strlen(WRAPPER_PREFIX));
  return input;
}

static void add_options(struct lto *lto, text_list options) {
  FOR_EACH (option, options)
    if (is_going(lto))
      lto->status = ltod_link_option(lto->link, *option);
}

static void warn_of_bazel_backends(struct lto *lto) {
  const char *option = lto->command->wants_debug_output;
  if (option && strstr(option, "thinlto-index-only=bazel-out/"))
    report(lto, LTOD_NOTICE,
           "with --features=thin_lto, Bazel compiles the modules without ltod; "
           "drop that feature, or link with lld and use `ltod backend` (see "
           "bazel.md in the manual)");
}

static void on_config(void *context, const struct lld_config *config) {
  struct lto *lto = context;
  const struct command_line *command = lto->command;
  if (config->wants_debug_output || command->wants_debug_output)
    lto->stock_reason = "an option asks to see LLVM at work";
  warn_of_bazel_backends(lto);
  // LLVM knows which of these is an error, and how to say it.
  FOR_EACH (file, config->files)
    if (**file && access(*file, R_OK) < 0)
      lto->stock_reason = "a profile cannot be read";
  if (command->needs_lld)
    give_up(lto, "ltod cannot carry out %s", command->needs_lld);
  add_options(lto, command->lto_options);
  add_options(lto, config->options);
  add_options(lto, command->late_lto_options);
}

static void on_resolved(void *context, void *handle, struct span resolutions) {
  struct lto *lto = context;
  const struct lld_input *input = handle;
  if (!input->opened)
    give_up(lto, "ltod cannot read %s", input->name);
  if (!is_going(lto) || lto->stock_reason)
    return;
  ltod_link_add(lto->link, input->opened, resolutions.data, resolutions.size);
  struct ltod_symbols symbols;
  if (input->may_wrap && (lto->status = ltod_link_symbols(
                              lto->link, input->opened, &symbols)) == LTOD_OK)
    wrap_list_removable(lto->command->wrapped, &symbols, resolutions,
                        lto->arena, &lto->removable_wrappers);
}

static lld_object_list take_objects(struct lto *lto) {
  const struct ltod_object *made = NULL;
  lld_object_list objects;
  list_alloc(lto->arena, objects, ltod_link_objects(lto->link, &made));
  FOR_EACH (object, objects) {
    *object = (struct lld_object){
        made->task, ltod_link_object_source(lto->link, made),
        span_of(ltod_link_object_data(lto->link, made), made->size)};
    made++;
  }
  return objects;
}

static bool compile(void *context, lld_object_list *objects) {
  struct lto *lto = context;
  if (is_going(lto) && lto->stock_reason)
    link_report_fallback(lto->link, lto->stock_reason);
  else if (is_going(lto))
    lto->status = ltod_link_run(lto->link);
  if (lto->status == LTOD_FAILED)
    return true; // lld has counted the error.
  if (lto->status == LTOD_UNSUPPORTED || lto->stock_reason) {
    if (!lto->command->daemon_option)
      return false;
    lld_report(LTOD_ERROR, arena_printf(lto->arena, NOT_IN_LLD,
                                        lto->command->daemon_option));
    return true;
  }
  if (!ltod_link_makes_objects(lto->link)) {
    finish(lto, NULL);
    _exit(lto->has_error);
  }
  *objects = take_objects(lto);
  FOR_EACH (name, lto->removable_wrappers)
    if (wrap_is_missed(*name, *objects))
      restart(lto, arena_printf(lto->arena, "--undefined=%s", *name));
  return true;
}

static void on_output(void *context G_GNUC_UNUSED, uint8_t *data, size_t size) {
  eh_frame_hdr_repair(data, size);
}

// lld collects a section that only __start_ and __stop_ symbols refer to, and
// then misses them. The other linkers keep it.
static void on_message(void *context, struct span message) {
  struct lto *lto = context;
  g_autofree char *text = g_strndup((const char *)message.data, message.size);
  if (lto->has_error || !strstr(text, "error: "))
    return;
  lto->has_error = true;
  if (lto->command->collects_sections &&
      g_regex_match_simple("undefined (\\w+ )?symbol: __(start|stop)_", text, 0,
                           0))
    restart(lto, "-znostart-stop-gc");
  const char *error = strstr(text, "error: ") + strlen("error: ");
  finish(lto, arena_text(lto->arena, span_of(error, strcspn(error, "\n"))));
}

int lto_link(const struct command_line *command, struct arena *arena) {
  struct lto lto = {command, arena};
  if (command->llvm_plugin)
    begin(&lto);
  lto.is_in_lld = true;
  const struct lld_hooks hooks = {&lto,    on_bitcode, on_config, on_resolved,
                                  compile, on_output,  on_message};
  int status = lld_main(command->words, &hooks, arena);
  finish(&lto, status ? "" : NULL);
  return status;
}
