// The user's folders. Unlike GLib's calls, these print nothing when there is no
// home, and they know that sudo may leave root with another user's.
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

// Free all three.
char *user_home_dir(void);
char *user_config_dir(void);
char *user_cache_dir(void); // Root's own, if the environment names another's.

// Whether this process is root's, and making the folder `path` would leave one
// that the user who ran sudo can neither use nor remove.
bool user_would_intrude(const char *path);

G_END_DECLS
