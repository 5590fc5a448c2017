#include "common/base/error.h"

#include <errno.h>

void error_format(struct error *err, bool with_errno, const char *format, ...) {
  int cause = errno;
  // Formatting aside first lets the old text be one of the arguments.
  va_list args;
  va_start(args, format);
  g_autofree char *text = g_strdup_vprintf(format, args);
  va_end(args);
  g_snprintf(err->text, sizeof err->text, "%s%s%s", text,
             with_errno ? ": " : "", with_errno ? g_strerror(cause) : "");
  errno = cause;
}
