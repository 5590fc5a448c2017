#include "daemon/worker/restore/dwarf_abbrev.h"

#include "daemon/worker/restore/dwarf.h"

enum { DW_AT_decl_line = 0x3b, DW_AT_call_line = 0x59 };

// The name and the form of a line take one byte each.
#define LINE_BYTES 2

bool attribute_is_hidden_line(const struct attribute *attribute) {
  return attribute->form == DW_FORM_data4 &&
         (attribute->name == DW_AT_decl_line ||
          attribute->name == DW_AT_call_line);
}

static bool read_abbreviation(struct reader *in, struct arena *arena,
                              struct abbreviation *abbreviation) {
  size_t start = in->at;
  abbreviation->tag = read_uleb(in);
  read_skip(in, 1); // Whether it has children.
  for (;;) {
    size_t at = in->at;
    struct attribute attribute = {.name = read_uleb(in)};
    attribute.form = read_uleb(in);
    if (!attribute.name)
      break;
    if (attribute.form == DW_FORM_implicit_const)
      read_sleb(in);
    if (attribute_is_hidden_line(&attribute)) {
      if (abbreviation->line_at || in->at != at + LINE_BYTES)
        return false;
      abbreviation->line_at = at - start;
    }
    list_push(arena, abbreviation->attributes, attribute);
  }
  abbreviation->bytes = span_of(in->data + start, in->at - start);
  return !in->failed;
}

bool abbreviations_init(struct abbreviations *table, struct span old,
                        struct arena *arena, GByteArray *out) {
  *table = (struct abbreviations){
      .out = out,
      .new_codes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                         (GDestroyNotify)g_bytes_unref, NULL)};
  struct reader in = reader_of(old);
  uint64_t code = 0;
  while ((code = read_uleb(&in))) {
    struct abbreviation abbreviation = {0};
    if (code != table->old.count + 1 ||
        !read_abbreviation(&in, arena, &abbreviation))
      return false;
    list_push(arena, table->old, abbreviation);
  }
  return !in.failed && !reader_more(&in);
}

void abbreviations_fini(struct abbreviations *table) {
  g_clear_pointer(&table->new_codes, g_hash_table_unref);
}

static GBytes *variant_of(const struct abbreviation *old, enum line_form form) {
  static const uint8_t forms[] = {DW_FORM_data1, DW_FORM_data2, DW_FORM_data4};
  GByteArray *bytes = g_byte_array_new();
  span_append(bytes, old->bytes);
  if (old->line_at && form == LINE_ABSENT)
    g_byte_array_remove_range(bytes, (guint)old->line_at, LINE_BYTES);
  else if (old->line_at)
    bytes->data[old->line_at + 1] = forms[form];
  return g_byte_array_free_to_bytes(bytes);
}

// A variant may be the same as another abbreviation.
static uint32_t intern(struct abbreviations *table, GBytes *bytes) {
  uint32_t code =
      GPOINTER_TO_UINT(g_hash_table_lookup(table->new_codes, bytes));
  if (code)
    return code;
  code = g_hash_table_size(table->new_codes) + 1;
  g_hash_table_insert(table->new_codes, g_bytes_ref(bytes),
                      GUINT_TO_POINTER(code));
  write_uleb(table->out, code);
  span_append(table->out, span_of_bytes(bytes));
  return code;
}

uint32_t abbreviations_use(struct abbreviations *table, uint32_t old_code,
                           enum line_form form) {
  if (old_code > table->used_count + 1)
    return 0;
  table->used_count = MAX(table->used_count, old_code);
  struct abbreviation *old = &table->old.at[old_code - 1];
  if (!old->new_codes[form]) {
    g_autoptr(GBytes) variant = variant_of(old, form);
    old->new_codes[form] = intern(table, variant);
  }
  return old->new_codes[form];
}

bool abbreviations_finish(struct abbreviations *table) {
  write_uleb(table->out, 0);
  return table->used_count == table->old.count;
}
