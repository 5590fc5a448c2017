#include "common/wire/messages.h"
#include "tests/unit/unit.h"

TEST(a_request_survives_the_round_trip) {
  g_autoptr(arena_t) arena = arena_new();
  struct input input = {"lib é.a(\xff.o)", digest_of(span_of_text("a")),
                        span_of("\0\1\2", 3)};
  struct link_request request = {.output = "app", .inputs = {&input, 1}};
  request.options.opt_level = 3;
  list_push(arena, request.options.llvm_args, "-x");
  list_push(arena, request.options.llvm_args, "-y");
  list_push(arena, request.options.llvm_args, "-z");

  struct link_request copy;
  record_copy(&link_request_schema, &request, arena, &copy);
  assert_string_equal(copy.directory, "");
  assert_string_equal(copy.inputs.at[0].name, input.name);
  assert_true(digest_equal(&copy.inputs.at[0].id, &input.id));
  assert_true(span_equal(copy.inputs.at[0].resolutions, input.resolutions));
  assert_int_equal(copy.options.opt_level, 3);
  assert_int_equal(copy.options.llvm_args.count, 3);
  assert_string_equal(copy.options.llvm_args.at[2], "-z");
}

static int decode_diagnostic(const char *bytes, struct arena *arena,
                             struct diagnostic *out) {
  struct error err;
  return record_decode(&diagnostic_schema, span_of_text(bytes), arena, out,
                       &err);
}

TEST(older_and_newer_records_are_read) {
  g_autoptr(arena_t) arena = arena_new();
  struct diagnostic read;
  assert_int_equal(decode_diagnostic("\x91\x01", arena, &read), 0);
  assert_int_equal(read.severity, SEVERITY_WARNING);
  assert_string_equal(read.text, "");
  assert_int_equal(decode_diagnostic("\x93\x01\xa2hi\xc3", arena, &read), 0);
  assert_string_equal(read.text, "hi");
}

TEST(malformed_records_are_refused) {
  static const char *const cases[] = {
      "",                     // Nothing.
      "\x92\x01",             // Cut short.
      "\x92\x01\x02",         // A number where text belongs.
      "\x91\x01\x01",         // Bytes left over.
      "\xdd\x7f\xff\xff\xff", // Two billion fields, and none there.
  };
  g_autoptr(arena_t) arena = arena_new();
  struct diagnostic read;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_int_equal(decode_diagnostic(cases[i], arena, &read), -1);
}

TEST(a_frame_over_the_limit_is_refused) {
  g_autoptr(GBytes) bytes =
      frame_encode(MESSAGE_SLOTS, &slots_schema, &(struct slots){7});
  struct frame frame;
  struct error err;
  const uint8_t *header = span_of_bytes(bytes).data;
  assert_int_equal(frame_parse_header(header, 2, &frame, &err), 0);
  assert_int_equal(frame.type, MESSAGE_SLOTS);
  assert_true(span_equal(frame.body, span_of_text("\x91\x07")));
  assert_int_equal(frame_parse_header(header, 1, &frame, &err), -1);
}

TEST(blobs_survive_compression_and_cuts_are_seen) {
  static const uint8_t zeros[1 << 20];
  static const size_t sizes[] = {0, 1, sizeof zeros};
  struct error err;
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(GBytes) lz4 = blob_compress(span_of(zeros, sizes[i]));
    struct span whole = span_of_bytes(lz4);
    g_autoptr(GBytes) data = blob_decompress(whole, &err);
    assert_non_null(data);
    assert_true(span_equal(span_of_bytes(data), span_of(zeros, sizes[i])));
    assert_null(blob_decompress(span_of(whole.data, whole.size - 1), &err));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_request_survives_the_round_trip),
      cmocka_unit_test(older_and_newer_records_are_read),
      cmocka_unit_test(malformed_records_are_refused),
      cmocka_unit_test(a_frame_over_the_limit_is_refused),
      cmocka_unit_test(blobs_survive_compression_and_cuts_are_seen),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
