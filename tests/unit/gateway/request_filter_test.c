#include "daemon/gateway/request_filter.h"

#include "common/base/limits.h"
#include "tests/unit/unit.h"

static struct error err;

static struct frame parse(GBytes *bytes) {
  struct frame frame;
  assert_int_equal(frame_parse_header(g_bytes_get_data(bytes, NULL),
                                      LIMIT_FRAME_BYTES, &frame, &err),
                   0);
  return frame;
}

static GBytes *send_through(uint32_t type, const struct schema *schema,
                            const void *record) {
  g_autoptr(GBytes) bytes = frame_encode(type, schema, record);
  struct frame frame = parse(bytes);
  return request_filter(&frame, &err);
}

TEST(queries_and_second_greetings_are_refused) {
  assert_null(
      send_through(MESSAGE_QUERY, &query_schema, &(struct query){QUERY_STOP}));
  assert_null(send_through(MESSAGE_HELLO, &hello_schema, &(struct hello){0}));
  assert_string_equal(err.text, "a shared server only scans and links");
}

TEST(fingerprints_are_refused_wherever_they_are) {
  struct digest weak = digest_fingerprint(span_of_text("module"));
  struct link_request requests[] = {
      {.inputs = {(struct input[]){{"a"}, {"b", weak}}, 2}},
      {.shards = {&(struct shard){.index = weak}, 1}},
      {.options.sample_profile = weak},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(requests); i++)
    assert_null(send_through(MESSAGE_LINK, &link_request_schema, &requests[i]));
  assert_null(send_through(MESSAGE_BLOB, &blob_schema, &(struct blob){weak}));
  assert_null(
      send_through(MESSAGE_SCAN, &input_schema, &(struct input){"a", weak}));
  assert_null(send_through(MESSAGE_FILES, &files_schema,
                           &(struct files){{&(struct file){"a", weak}, 1}}));
  assert_string_equal(err.text, "a shared server takes only SHA-256 digests");
}

TEST(a_link_keeps_only_harmless_settings) {
  const char *settings[] = {"remote=grpc://farm:1", "verify=1", "REMOTE-CA=/a",
                            "jobs_=1", "jobs"};
  struct link_request request = {
      .inputs = {&(struct input){"a", digest_of(span_of_text("a"))}, 1},
      .settings = {settings, G_N_ELEMENTS(settings)},
      .metered = true};
  g_autoptr(GBytes) passed =
      send_through(MESSAGE_LINK, &link_request_schema, &request);
  g_autoptr(arena_t) arena = arena_new();
  assert_int_equal(record_decode(&link_request_schema, parse(passed).body,
                                 arena, &request, &err),
                   0);
  assert_int_equal(request.inputs.count, 1);
  assert_int_equal(request.settings.count, 1);
  assert_string_equal(request.settings.at[0], "verify=1");
  assert_false(request.metered);
  assert_true(request.wants_contents);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(queries_and_second_greetings_are_refused),
      cmocka_unit_test(fingerprints_are_refused_wherever_they_are),
      cmocka_unit_test(a_link_keeps_only_harmless_settings),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
