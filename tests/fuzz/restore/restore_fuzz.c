// Restores values into arbitrary bytes, as an object and as its .dwo file. The
// seeds are small objects compiled after "#line 16777216", with various -g
// options, so that their lines are placeholders.
#include "daemon/worker/restore/restore.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(arena_t) arena = arena_new();
  struct real_values values = {0};
  list_push(arena, values.names,
            (struct real_name){".llvm.00000000000001", ".3.llvm.7", "f"});
  list_push(arena, values.files,
            (struct real_file){
                "", "a.c", span_of_text(PLACEHOLDER_CHECKSUM_MARKER "01234567"),
                span_of_text("0123456789abcdef")});
  for (uint32_t i = 0; i < 24; i++)
    list_push(
        arena, values.lines,
        (struct real_line){PLACEHOLDER_FIRST_LINE + i, 1U << (i * 7 % 20), 0});

  struct span input = span_of(data, size);
  struct error err;
  restore_files(&values, &(struct compiled){input}, arena, &err);
  restore_files(&values, &(struct compiled){input, input}, arena, &err);
  return 0;
}
