#include "daemon/farm/reapi/pairs.h"

#include <stdlib.h>

static int compare_pairs(const void *a, const void *b) {
  const struct pair *x = a;
  const struct pair *y = b;
  int order = strcmp(x->name, y->name);
  return order ? order : strcmp(x->value, y->value);
}

int pairs_parse(const struct settings *settings, enum setting setting,
                struct pairs *out, struct error *err) {
  g_auto(GStrv) items = g_strsplit(settings->of[setting].text, ",", -1);
  *out = (struct pairs){0};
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
              (struct pair){g_strstrip(name), g_strstrip(equals + 1)});
  }
  if (out->items.count)
    qsort(out->items.at, out->items.count, sizeof(struct pair), compare_pairs);
  return 0;
}
