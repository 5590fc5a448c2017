// Reads version scripts, for the patterns that mold would misapply.
#pragma once

#include "client/ld/command.h"
#include "client/ld/lexer.h"

// Reads version nodes, up to the end or to a brace that closes none of them.
void versions_read(struct command *command, struct lexer *lexer);

// Draws the conclusions from all that was read.
void versions_review(struct command *command);
