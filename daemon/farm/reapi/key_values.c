#include "daemon/farm/reapi/key_values.h"

#include <stdlib.h>

static int compare_pairs(const void *a, const void *b) {
  const struct key_value *x = a;
  const struct key_value *y = b;
  int order = strcmp(x->name, y->name);
  return order ? order : strcmp(x->value, y->value);
}

int key_values_parse(const struct settings *settings, enum setting setting,
                     struct key_values *out, struct error *err) {
  g_auto(GStrv) items = g_strsplit(settings->of[setting].text, ",", -1);
  *out = (struct key_values){0};
  for (size_t i = 0; items[i]; i++) {
    if (!*g_strstrip(items[i]))
      continue;
    char *name = arena_text(settings->arena, span_of_text(items[i]));
    char *equals = strchr(name, '=');
    if (!equals || equals == name)
      return error_set(err, "%s must have the form name=value,...",
                       setting_table[setting].name);
    *equals = '\0';
    list_push(settings->arena, out->items,
              (struct key_value){g_strstrip(name), g_strstrip(equals + 1)});
  }
  if (out->items.count)
    qsort(out->items.at, out->items.count, sizeof(struct key_value),
          compare_pairs);
  return 0;
}
