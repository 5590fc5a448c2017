// Finds links in the history.
#pragma once

#include "client/cli/cli.h"
#include "common/records/link_record.h"

// `name` is a link's number, "last", "previous", or the output whose latest
// link is meant. NULL stands for "last".
int links_find(const struct cli *cli, const char *name,
               struct link_record *link, struct error *err);

// Prints which link this is, and how it ended.
void links_print_heading(const struct link_record *link);
