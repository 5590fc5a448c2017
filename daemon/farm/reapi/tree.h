// An action's input files, as the Merkle tree that the API wants.
#pragma once

#include "daemon/farm/reapi/cas.h"

// Zero it to start. Its parts live in the arena that is passed.
struct tree {
  LIST(Reapi__Node *) files;
  LIST(Reapi__Node *) directories;
  struct contents contents; // Of all that is in it, at any depth.
};

// `name` is borrowed. Adding the same name again has no effect.
void tree_add_file(struct tree *tree, struct arena *arena, const char *name,
                   const struct content *content, bool executable);

// Encodes the directory, and returns it. It joins the tree's contents.
struct content tree_finish(struct tree *tree, struct arena *arena);

// `child` is finished, and `root` is what that returned.
void tree_add_tree(struct tree *tree, struct arena *arena, const char *name,
                   const struct tree *child, const struct content *root);

// Encodes `message`, adds it to the tree's contents and returns it.
struct content tree_add_message(struct tree *tree, struct arena *arena,
                                const void *message);

Reapi__Node *node_new(struct arena *arena, const char *name,
                      const struct content *content);
