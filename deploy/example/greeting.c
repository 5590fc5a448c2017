// The file that deploy/quickstart edits.
#include "example.h"

#include <stdio.h>

void greet(void) {
  puts("Hello from the first link.");
}
