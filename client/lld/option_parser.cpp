// Reads a command line with lld's own table of options.
#include "client/lld/lld.h"

#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace lld::elf {
// lld's libraries have this class, but its header is not installed.
class ELFOptTable : public opt::GenericOptTable {
public:
  ELFOptTable();
};
} // namespace lld::elf

static const char *keep(StringRef text, struct arena *arena) {
  return arena_text(arena, span_of(text.data(), text.size()));
}

text_list lld_expand_response_files(text_list words, bool windows_quoting,
                                    struct arena *arena) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *, 0> all(words.at, words.at + words.count);
  cl::ExpandResponseFiles(saver,
                          windows_quoting ? cl::TokenizeWindowsCommandLine
                                          : cl::TokenizeGNUCommandLine,
                          all);
  words = {static_cast<const char **>(
               arena_alloc(arena, all.size(), sizeof *words.at)),
           0};
  for (const char *word : all)
    words.at[words.count++] = keep(word, arena);
  return words;
}

lld_argument_list lld_parse(text_list words, struct arena *arena) {
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const lld::elf::ELFOptTable table;
  const opt::InputArgList parsed = table.ParseArgs(
      ArrayRef(words.at, words.count), missingIndex, missingCount);
  lld_argument_list list = {static_cast<lld_argument *>(arena_alloc(
                                arena, parsed.size(), sizeof *list.at)),
                            0};
  for (const opt::Arg *argument : parsed)
    list.at[list.count++] = {
        keep(argument->getOption().getName(), arena),
        argument->getNumValues() ? keep(argument->getValue(), arena) : "",
        argument->getIndex()};
  return list;
}
