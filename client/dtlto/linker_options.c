#include "client/dtlto/linker_options.h"

#include "client/ld/command.h"
#include "common/formats/response_file.h"

#include <unistd.h>

// Beginnings of the options that change a backend, in LLVMgold's spelling. The
// first stands for all of LLVM's own.
static const char *const backend_options[] = {
    "-",
    "CGO",
    "aa-pipeline=",
    "basic-block-",
    "cs-profile-",
    "debug-pass-manager",
    "load-pass-plugin=",
    "mcpu=",
    "newpm-passes=",
    "opt-remarks-",
    "unique-basic-block-section-names",
};

static text_list parent_arguments(struct arena *arena) {
  text_list arguments = {0};
  char *text = NULL;
  size_t size = 0;
  if (!g_file_get_contents(arena_printf(arena, "/proc/%d/cmdline", getppid()),
                           &text, &size, NULL))
    return arguments;
  arena_take(arena, g_bytes_new_take(text, size + 1));
  g_autofree char *program = g_path_get_basename(text);
  if (!strstr(program, "ld"))
    return arguments;
  struct error ignored; // lld has read them already.
  for (const char *at = text + strlen(text) + 1; at < text + size;
       at += strlen(at) + 1)
    response_file_expand(at, arena, &arguments, &ignored);
  return arguments;
}

static bool changes_backends(const char *option) {
  for (size_t i = 0; i < G_N_ELEMENTS(backend_options); i++)
    if (g_str_has_prefix(option, backend_options[i]))
      return true;
  return false;
}

static const char *value_of(const char *option, const char *name) {
  size_t size = strlen(name);
  return strncmp(option, name, size) == 0 ? option + size : NULL;
}

// An output is named STEM.TASK.PID.native.o.
static const char *task_of(const struct batch_job *job, struct arena *arena) {
  g_auto(GStrv) parts = g_strsplit(job->output, ".", -1);
  size_t count = g_strv_length(parts);
  return arena_printf(arena, "%s", count > 4 ? parts[count - 4] : "0");
}

void linker_options_recover(struct batch *batch, struct arena *arena) {
  struct command command;
  command_parse(&command, parent_arguments(arena), arena);
  // lld tells the compiler only when code must be PIC, which is clang's
  // default.
  if (command.items.count && command.config.output_kind == OUTPUT_EXECUTABLE)
    list_push(arena, batch->options, "relocation=static");
  if (command.config.output_kind == OUTPUT_RELOCATABLE)
    list_push(arena, batch->options, "relocation=module");
  const char *dwo_dir = "";
  const char *remarks = "";
  const char *format = "";
  FOR_EACH (option, command.config.lto_options) {
    dwo_dir = value_of(*option, "dwo_dir=") ?: dwo_dir;
    format = value_of(*option, "opt-remarks-format=") ?: format;
    const char *file = value_of(*option, "opt-remarks-filename=");
    if (file)
      remarks = file;
    else if (changes_backends(*option))
      list_push(arena, batch->options, *option);
  }
  // These have the names that lld's own backends would give them.
  FOR_EACH (job, batch->jobs) {
    if (*dwo_dir)
      job->dwo = arena_printf(arena, "%s/%s.dwo", dwo_dir, task_of(job, arena));
    if (*remarks)
      job->remarks = arena_printf(arena, "%s.thin.%s.%s", remarks,
                                  task_of(job, arena), format);
  }
}
