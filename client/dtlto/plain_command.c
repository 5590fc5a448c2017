#include "client/dtlto/plain_command.h"

#include "common/formats/response_file.h"

enum { JOB_WORDS = 4 }; // INPUT -fthinlto-index=INDEX -o OUTPUT.

// What the driver makes of each flag. It adds -faddrsig in any case.
static const struct {
  const char *flag;
  const char *arguments;
} meanings[] = {
    {"-c", "-emit-obj -faddrsig"},
    {"--target=x86_64-pc-linux-gnu",
     "-triple x86_64-pc-linux-gnu -target-cpu x86-64"},
    {"--target=x86_64-unknown-linux-gnu",
     "-triple x86_64-unknown-linux-gnu -target-cpu x86-64"},
    {"-O2", "-O2 -vectorize-loops -vectorize-slp"},
    {"-O3", "-O3 -vectorize-loops -vectorize-slp"},
    {"-faddrsig", ""},
    {"-ffunction-sections", "-ffunction-sections"},
    {"-fdata-sections", "-fdata-sections"},
    {"-fpic", ""},
    {"-Wno-unused-command-line-argument", ""},
};

static const char *meaning_of(const char *flag) {
  for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
    if (strcmp(flag, meanings[i].flag) == 0)
      return meanings[i].arguments;
  return NULL;
}

text_list plain_command_expand(const struct batch_job *job,
                               struct arena *arena) {
  text_list arguments = {0};
  for (size_t i = 1; i + JOB_WORDS < job->command.count; i++) {
    const char *meaning = meaning_of(job->command.at[i]);
    if (!meaning)
      return (text_list){0};
    response_file_split(span_of_text(meaning), arena, &arguments);
  }
  const char *files[] = {arena_printf(arena, "-fthinlto-index=%s", job->index),
                         "-o",
                         job->output,
                         "-x",
                         "ir",
                         job->input};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    list_push(arena, arguments, files[i]);
  return arguments;
}
