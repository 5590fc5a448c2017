#include "daemon/farm/reapi/tree.h"

#include <stdlib.h>

Reapi__Node *node_new(struct arena *arena, const char *name,
                      const struct content *content) {
  Reapi__Node *node = arena_alloc(arena, 1, sizeof *node);
  reapi__node__init(node);
  node->name = (char *)name;
  node->digest = content_digest(content, arena);
  return node;
}

void tree_add_file(struct tree *tree, struct arena *arena, const char *name,
                   const struct content *content, bool executable) {
  Reapi__Node *node = node_new(arena, name, content);
  node->is_executable = executable;
  list_push(arena, tree->files, node);
  list_push(arena, tree->contents.items, *content);
}

void tree_add_tree(struct tree *tree, struct arena *arena, const char *name,
                   const struct tree *child, const struct content *root) {
  list_push(arena, tree->directories, node_new(arena, name, root));
  FOR_EACH (content, child->contents.items)
    list_push(arena, tree->contents.items, *content);
}

struct content tree_add_message(struct tree *tree, struct arena *arena,
                                const void *message) {
  uint8_t *data =
      arena_alloc(arena, protobuf_c_message_get_packed_size(message), 1);
  struct content content =
      content_of(span_of(data, protobuf_c_message_pack(message, data)));
  list_push(arena, tree->contents.items, content);
  return content;
}

static int compare_nodes(const void *a, const void *b) {
  return strcmp((*(Reapi__Node *const *)a)->name,
                (*(Reapi__Node *const *)b)->name);
}

// The API wants each name once and in order. Returns how many remain.
static size_t sort_nodes(Reapi__Node **nodes, size_t count) {
  if (count)
    qsort((void *)nodes, count, sizeof(void *), compare_nodes);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (!kept || strcmp(nodes[kept - 1]->name, nodes[i]->name) != 0)
      nodes[kept++] = nodes[i];
  return kept;
}

struct content tree_finish(struct tree *tree, struct arena *arena) {
  Reapi__Directory directory = REAPI__DIRECTORY__INIT;
  directory.files = tree->files.at;
  directory.n_files = sort_nodes(tree->files.at, tree->files.count);
  directory.directories = tree->directories.at;
  directory.n_directories =
      sort_nodes(tree->directories.at, tree->directories.count);
  return tree_add_message(tree, arena, &directory);
}
