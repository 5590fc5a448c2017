// Content that changes during a link is never sent under its old id.
#include "client/lib/blobs.h"
#include "tests/unit/unit.h"

TEST(changed_content_is_refused) {
  char text[] = "before";
  struct content content = {"a.o", span_of_text(text)};
  struct blobs *blobs = blobs_new(false);
  struct digest id = blobs_offer(blobs, &content);
  struct error err;
  g_autoptr(GBytes) packed = blobs_pack(blobs, &id, &err);
  assert_non_null(packed);

  text[0] = 'B';
  assert_null(blobs_pack(blobs, &id, &err));
  assert_string_equal(err.text, "a.o changed during the link");
  blobs_free(blobs);
}

TEST(both_threads_give_the_same_ids) {
  static uint8_t data[1 << 20];
  struct content contents[16] = {0};
  struct blobs *blobs = blobs_new(false);
  for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
    contents[i].data = span_of(data, sizeof data - i);
    blobs_prepare(blobs, &contents[i]);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(contents); i++) {
    struct digest id = blobs_offer(blobs, &contents[i]);
    assert_true(digest_matches(&id, contents[i].data));
  }
  blobs_free(blobs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(changed_content_is_refused),
      cmocka_unit_test(both_threads_give_the_same_ids),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
