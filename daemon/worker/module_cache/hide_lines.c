// Each distinct line of each file gets a placeholder of its own, in the order
// of first appearance. The optimizer and the code generator only ever ask
// whether two lines are equal, and whether one is zero. Where they ask that of
// lines in different files, the restorer asks again.
#include "daemon/worker/module_cache/placeholders.h"

// A sample profile holds offsets within a function modulo this.
#define OFFSET_COUNT 0x10000U
#define LAST_PLACEHOLDER INT32_MAX

struct liner {
  struct arena *arena;
  struct real_values *values;
  GHashTable *known; // The set of struct choice.
  uint32_t count;
  // Only when offsets are kept:
  GHashTable *pinned; // Functions whose own line is kept, modulo OFFSET_COUNT.
  uint32_t *uses;     // How many placeholders have each remainder.
};

// The placeholder for a line that must have a given remainder, or any.
struct choice {
  uint32_t file;
  uint32_t line;
  uint32_t remainder;
  uint32_t placeholder;
};

#define ANY_REMAINDER OFFSET_COUNT

static guint choice_hash(gconstpointer key) {
  const struct choice *choice = key;
  return (choice->file * 0x9e3779b1U) + choice->line + (choice->remainder << 8);
}

static gboolean choice_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, offsetof(struct choice, placeholder)) == 0;
}

static void remember(struct liner *liner, struct choice choice) {
  struct choice *kept = arena_alloc(liner->arena, 1, sizeof choice);
  *kept = choice;
  g_hash_table_add(liner->known, kept);
}

// Line zero has an offset too, which depends on where the function starts.
static uint32_t remainder_for(const struct liner *liner,
                              const struct bridge_line *line) {
  if (!liner->uses || !line->function)
    return ANY_REMAINDER;
  bool is_pinned = g_hash_table_contains(liner->pinned, line->function);
  return (line->line - (is_pinned ? 0 : line->function_line)) % OFFSET_COUNT;
}

static uint64_t next_placeholder(struct liner *liner, uint32_t remainder) {
  if (!liner->uses)
    return (uint64_t)PLACEHOLDER_FIRST_LINE + liner->count++;
  if (remainder == ANY_REMAINDER)
    remainder = liner->count++ % OFFSET_COUNT;
  return PLACEHOLDER_FIRST_LINE +
         ((uint64_t)liner->uses[remainder]++ * OFFSET_COUNT) + remainder;
}

// Returns zero if the placeholders have run out, or the line looks like one.
static uint32_t choose(struct liner *liner, const struct bridge_line *line) {
  struct choice choice = {line->file, line->line, remainder_for(liner, line)};
  const struct choice *known = g_hash_table_lookup(liner->known, &choice);
  if (known)
    return known->placeholder;
  uint64_t placeholder = next_placeholder(liner, choice.remainder);
  if (placeholder > LAST_PLACEHOLDER || line->line >= PLACEHOLDER_FIRST_LINE)
    return 0;
  choice.placeholder = (uint32_t)placeholder;
  remember(liner, choice);
  if (choice.remainder != ANY_REMAINDER) {
    choice.remainder = ANY_REMAINDER; // Declarations on the line can share it.
    remember(liner, choice);
  }
  list_push(liner->arena, liner->values->lines,
            (struct real_line){choice.placeholder, line->line, line->file});
  return choice.placeholder;
}

// Lines that need a remainder go first.
static bool choose_all(struct liner *liner,
                       const struct bridge_contents *contents,
                       uint32_t *chosen) {
  for (size_t i = 0; liner->uses && i < contents->lines.count; i++)
    if (contents->lines.at[i].function &&
        !(chosen[i] = choose(liner, &contents->lines.at[i])))
      return false;
  for (size_t i = 0; i < contents->lines.count; i++)
    if (!chosen[i] && !(chosen[i] = choose(liner, &contents->lines.at[i])))
      return false;
  return true;
}

const uint32_t *choose_lines(const struct bridge_contents *contents,
                             bool keep_offsets, struct arena *arena,
                             struct real_values *values) {
  g_autoptr(GHashTable) known = g_hash_table_new(choice_hash, choice_equal);
  g_autoptr(GHashTable) pinned = g_hash_table_new(NULL, NULL);
  g_autofree uint32_t *uses = g_new0(uint32_t, keep_offsets ? OFFSET_COUNT : 0);
  uint32_t *chosen =
      arena_alloc(arena, contents->lines.count + 1, sizeof *chosen);
  FOR_EACH (function, contents->functions_with_line_zero)
    g_hash_table_add(pinned, *function);
  struct liner liner = {arena, values, known, 0, pinned, uses};
  if (choose_all(&liner, contents, chosen))
    return chosen;
  values->lines.count = 0;
  return NULL;
}
