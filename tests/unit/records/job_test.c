// What the keys of a job cover.
#include "common/records/job.h"
#include "tests/unit/unit.h"

static const struct digest worker = {{1}};

static struct job example(struct arena *arena) {
  struct job job = {
      .kind = JOB_BACKEND,
      .index = {span_of_text("own, imported"), .own_fact_bytes = 3}};
  list_push(arena, job.modules, (struct job_module){"main.c", {{1}}});
  list_push(arena, job.modules, (struct job_module){"lib.c", {{2}}});
  return job;
}

static bool same_key(const struct job *a, const struct job *b) {
  struct digest keys[] = {job_key(a, &worker), job_key(b, &worker)};
  return digest_equal(&keys[0], &keys[1]);
}

static bool same_shape(const struct job *a, const struct job *b) {
  struct digest shapes[] = {job_shape(a, &worker), job_shape(b, &worker)};
  return digest_equal(&shapes[0], &shapes[1]);
}

// Gives a field of `record` another value.
static void change(const struct field *field, void *record,
                   struct arena *arena) {
  void *value = (char *)record + field->offset;
  if (field->is_list)
    *(struct any_list *)value =
        (struct any_list){arena_alloc(arena, 1, field_size(field)), 1};
  else if (field->kind == FIELD_RECORD)
    change(field->schema->fields, value, arena);
  else if (field->kind == FIELD_TEXT)
    *(const char **)value = "other";
  else if (field->kind == FIELD_BYTES)
    *(struct span *)value = span_of_text("other");
  else
    *(uint8_t *)value ^= 1;
}

TEST(every_option_is_in_both_keys) {
  g_autoptr(arena_t) arena = arena_new();
  struct job job = example(arena);
  for (size_t i = 0; i < options_schema.field_count; i++) {
    struct job other = job;
    change(&options_schema.fields[i], &other.options, arena);
    if (same_key(&job, &other) || same_shape(&job, &other))
      fail_msg("%s", options_schema.fields[i].name);
  }
}

TEST(a_shape_leaves_out_only_the_contents_of_sources) {
  g_autoptr(arena_t) arena = arena_new();
  struct job job = example(arena);
  for (size_t module = 0; module < 2; module++)
    for (size_t i = 0; i < job_module_schema.field_count; i++) {
      const struct field *field = &job_module_schema.fields[i];
      struct job other = example(arena);
      change(field, &other.modules.at[module], arena);
      bool is_content =
          g_str_equal(field->name, "id") || g_str_equal(field->name, "hash");
      if (same_key(&job, &other) ||
          same_shape(&job, &other) != (module && is_content))
        fail_msg("%s of module %zu", field->name, module);
    }
}

TEST(a_shape_has_only_the_own_facts) {
  g_autoptr(arena_t) arena = arena_new();
  struct job job = example(arena);
  struct job other = job;
  other.index.facts = span_of_text("own, other");
  assert_true(same_shape(&job, &other) && !same_key(&job, &other));
  other.index.facts = span_of_text("new, imported");
  assert_false(same_shape(&job, &other));
}

TEST(how_a_job_is_run_is_in_no_key) {
  g_autoptr(arena_t) arena = arena_new();
  struct job job = example(arena);
  struct job other = job;
  other.verify = other.describe_all = other.reuse_only = true;
  assert_true(same_key(&job, &other));
}

static const char *bracket(uint64_t number, const char *name, void *arena) {
  return arena_printf(arena, "[%u %s]", (unsigned)number, name);
}

TEST(ids_in_messages_are_replaced) {
  g_autoptr(arena_t) arena = arena_new();
  assert_string_equal(job_replace_ids("in " JOB_ID_MARK "07:a:b.c" JOB_ID_MARK
                                      ": bad",
                                      bracket, arena, arena),
                      "in [7 a:b.c]: bad");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_option_is_in_both_keys),
      cmocka_unit_test(a_shape_leaves_out_only_the_contents_of_sources),
      cmocka_unit_test(a_shape_has_only_the_own_facts),
      cmocka_unit_test(how_a_job_is_run_is_in_no_key),
      cmocka_unit_test(ids_in_messages_are_replaced),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
