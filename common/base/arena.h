// Memory that is released all at once. Decoded records live in an arena.
#pragma once

#include "common/base/span.h"

G_BEGIN_DECLS

typedef struct arena arena_t;

struct arena *arena_new(void);
void arena_free(struct arena *arena); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(arena_t, arena_free)

void *arena_alloc(struct arena *arena, size_t count, size_t size); // Zeroed.
struct span arena_copy(struct arena *arena, struct span data);
char *arena_text(struct arena *arena, struct span text); // Adds the NUL.
char *arena_printf(struct arena *arena, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

// Takes `bytes`, which then last as long as the arena.
struct span arena_take(struct arena *arena, GBytes *bytes);

// Gives a LIST `n` zeroed items.
#define list_alloc(arena, list, n)                                             \
  ((list).count = (n),                                                         \
   (list).at = arena_alloc(arena, (list).count, sizeof *(list).at))

// Appends to a LIST that started empty and has grown only through this macro.
#define list_push(arena, list, ...)                                            \
  ((list).at = arena_grow(arena, (list).at, (list).count, sizeof *(list).at),  \
   (list).at[(list).count++] = (__VA_ARGS__))

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

G_END_DECLS
