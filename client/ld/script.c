#include "client/ld/script.h"

#include "client/ld/lexer.h"

struct parser {
  struct command *command;
  struct lexer lexer;
  text_list *inputs;
};

// File names may hold characters that are operators in an expression.
#define FILE_DELIMITERS "(),;"
#define DELIMITERS "(){},;:=+-*/%&|^~!<>?"

static bool is_symbol(const char *token) {
  return *token && !strchr(DELIMITERS, *token) && !g_ascii_isdigit(*token) &&
         strcmp(token, ".") != 0;
}

// Keeps the symbols up to the end of an expression or of a list in brackets.
static void read_expression(struct parser *parser) {
  struct command *command = parser->command;
  int depth = 0;
  for (const char *token = NULL;
       (token = lexer_next(&parser->lexer, DELIMITERS));) {
    if (*token == ';' || (depth += lexer_nesting_change(token)) < 0)
      break;
    if (is_symbol(token))
      list_push(command->arena, command->config.kept, token);
  }
}

static void read_file_list(struct parser *parser) {
  int depth = 0;
  for (const char *token = NULL;
       (token = lexer_next(&parser->lexer, FILE_DELIMITERS));) {
    if (!strchr(FILE_DELIMITERS, *token) && strcmp(token, "AS_NEEDED") != 0)
      list_push(parser->command->arena, *parser->inputs, token);
    if ((depth += lexer_nesting_change(token)) <= 0)
      return;
  }
}

static void skip_brackets(struct parser *parser) {
  int depth = 0;
  for (const char *token = NULL;
       (token = lexer_next(&parser->lexer, DELIMITERS));)
    if ((depth += lexer_nesting_change(token)) <= 0)
      return;
}

// Reads the argument of a command, in brackets or not.
static const char *read_file_name(struct parser *parser) {
  const char *token = lexer_next(&parser->lexer, FILE_DELIMITERS);
  return token && *token == '(' ? lexer_next(&parser->lexer, FILE_DELIMITERS)
                                : token;
}

static bool is_any(const char *token, const char *const *words) {
  return g_strv_contains(words, token);
}
#define IS_ANY(token, ...) is_any(token, (const char *[]){__VA_ARGS__, NULL})

static void read_layout_token(struct parser *parser, const char *token,
                              const char *previous) {
  struct command *command = parser->command;
  const char *file = NULL;
  if (*token == '=' && is_symbol(previous)) {
    // What PROVIDE names is assigned only if no input defines it.
    list_push(command->arena, command->config.assigned, previous);
    read_expression(parser);
  } else if (IS_ANY(token, "ENTRY", "EXTERN", "ASSERT", "PROVIDE",
                    "PROVIDE_HIDDEN", "BYTE", "SHORT", "LONG", "QUAD")) {
    lexer_next(&parser->lexer, DELIMITERS);
    read_expression(parser);
  } else if (IS_ANY(token, "INCLUDE") && (file = read_file_name(parser))) {
    list_push(command->arena, *parser->inputs, file);
  } else if (IS_ANY(token, "SEARCH_DIR") && (file = read_file_name(parser))) {
    list_push(command->arena, command->library_paths, file);
  }
}

void script_read(struct command *command, struct span text, text_list *inputs) {
  struct parser parser = {command, {command->arena, text}, inputs};
  const char *previous = "";
  for (const char *token = NULL;
       (token = lexer_next(&parser.lexer, DELIMITERS)); previous = token) {
    if (IS_ANY(token, "INPUT", "GROUP")) {
      read_file_list(&parser);
    } else if (IS_ANY(token, "OUTPUT_FORMAT", "VERSION")) {
      skip_brackets(&parser);
    } else {
      read_layout_token(&parser, token, previous);
    }
  }
}

void script_read_defsym(struct command *command, const char *assignment) {
  struct parser parser = {command, {command->arena, span_of_text(assignment)}};
  const char *symbol = lexer_next(&parser.lexer, "=");
  if (!symbol || !lexer_next(&parser.lexer, "="))
    return;
  list_push(command->arena, command->config.assigned, symbol);
  read_expression(&parser);
}
