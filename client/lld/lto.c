#include "client/lld/lto.h"

#include "client/ld/handover.h"
#include "client/lib/mapping.h"
#include "client/lld/eh_frame_hdr.h"
#include "client/lld/restart.h"
#include "client/lld/wrap.h"
#include "proto/base/limits.h"
#include "proto/bitcode/bitcode.h"

#include <unistd.h>

struct lto {
  const struct command_line *command;
  struct arena *arena;
  struct ltod_link *link; // From the first bitcode file on.
  // Once this is not LTOD_OK, libltod has said why, and is asked nothing more.
  enum ltod_status status;
  const char *stock_reason; // Why lld's own LTO is wanted, with no warning.
  word_list removable_wrappers;
  bool has_error;
};

struct input {
  struct ltod_input *opened; // NULL if libltod cannot read it.
  const char *name;
  bool may_wrap;
};

static void report(void *context G_GNUC_UNUSED, enum ltod_severity severity,
                   const char *text) {
  if (severity == LTOD_NOTICE || severity == LTOD_RAW)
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

// The lld in this program is as old as the worker, and exports nothing of LLVM.
static void leave_to_toolchain(struct lto *lto) {
  if (lto->status == LTOD_FAILED)
    _exit(1);
  restart_in_toolchain_lld(lto->command, lto->arena);
}

static void begin(struct lto *lto) {
  if (!(lto->link = ltod_link_new(lto->command->output, report, lto)))
    _exit(1);
  if (lto->command->loads_code) {
    give_up(lto, "ltod cannot load pass plugins (%s)",
            lto->command->loads_code);
    leave_to_toolchain(lto);
  }
}

static void *on_bitcode(void *context, const char *name, struct span data) {
  struct lto *lto = context;
  struct input *input = arena_alloc(lto->arena, 1, sizeof *input);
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

static void add_options(struct lto *lto, word_list options) {
  FOR_EACH (option, options)
    if (is_going(lto))
      lto->status = ltod_link_option(lto->link, *option);
}

static void on_config(void *context, const struct lld_config *config) {
  struct lto *lto = context;
  const struct command_line *command = lto->command;
  if (config->shows_llvm || command->shows_llvm)
    lto->stock_reason = "an option asks to see LLVM at work";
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
  const struct input *input = handle;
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
    struct error err;
    GBytes *file = mapping_of_file(made->path, &err);
    if (!file)
      exit_with_error(err.text);
    *object = (struct lld_object){
        made->task, ltod_link_object_source(lto->link, made),
        span_of(span_of_bytes(file).data, made->size)};
    made++;
  }
  return objects;
}

static bool compile(void *context, lld_object_list *objects) {
  struct lto *lto = context;
  if (is_going(lto) && !lto->stock_reason)
    lto->status = ltod_link_run(lto->link);
  if (lto->status == LTOD_FAILED)
    return true; // lld has counted the error.
  if (lto->status == LTOD_UNSUPPORTED || lto->stock_reason) {
    if (!lto->command->not_for_lld)
      return false;
    lld_report(LTOD_ERROR,
               arena_printf(lto->arena,
                            "this link needs lld's own LTO, which has no "
                            "-plugin-opt=%s",
                            lto->command->not_for_lld));
    return true;
  }
  if (!ltod_link_makes_objects(lto->link))
    _exit(0);
  *objects = take_objects(lto);
  FOR_EACH (name, lto->removable_wrappers)
    if (wrap_is_missed(*name, *objects))
      restart_with_option(lto->command,
                          arena_printf(lto->arena, "--undefined=%s", *name),
                          lto->arena);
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
    restart_with_option(lto->command, "-znostart-stop-gc", lto->arena);
}

int lto_link(const struct command_line *command, struct arena *arena) {
  struct lto lto = {command, arena};
  // lld would load it while it reads its options.
  if (command->loads_code && !strstr(command->loads_code, "load-pass-plugin"))
    restart_in_toolchain_lld(command, arena);
  const struct lld_hooks hooks = {&lto,    on_bitcode, on_config, on_resolved,
                                  compile, on_output,  on_message};
  return lld_main(command->words, &hooks, arena);
}
