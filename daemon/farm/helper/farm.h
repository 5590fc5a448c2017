// What all requests to one farm share. Any thread may use it.
#pragma once

#include "daemon/farm/helper/inputs.h"

struct farm {
  struct store store;
  struct blob_index blobs;
  struct tool tool;
  struct connection connection;
  struct endpoint endpoint;
};
