#include "daemon/worker/bridge/codec/summary_file.h"

#include "daemon/worker/bridge/convert.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Object/IRSymtab.h>

using namespace llvm;
using namespace ltod;

namespace {

// Copies a bitcode file, emptying the blocks that a thin link skips. LLVM's own
// writer of such files needs the parsed module, which costs a hundred times as
// much. Blocks start and end on words and carry their length, so this is only
// a matter of leaving bytes out.
class Summarizer {
public:
  explicit Summarizer(StringRef file) : file(file), cursor(file) {}

  Error run();

  SmallVector<char, 0> out;

private:
  static constexpr size_t WORD = 4;

  Error copyModule();
  Error emptyBlock();
  size_t position() const { return cursor.GetCurrentBitNo() / CHAR_BIT; }

  void copyUpTo(size_t end) {
    out.append(file.begin() + copied, file.begin() + end);
    copied = end;
  }

  StringRef file;
  BitstreamCursor cursor;
  size_t copied = 0;
};

Error Summarizer::emptyBlock() {
  if (Error failure = cursor.ReadVBR(bitc::CodeLenWidth).takeError())
    return failure;
  size_t lengthAt = divideCeil(cursor.GetCurrentBitNo(), 32) * WORD;
  if (lengthAt + WORD > file.size())
    return createStringError("cut short");
  size_t end = lengthAt + WORD +
               (support::endian::read32le(&file.data()[lengthAt]) * WORD);
  if (end > file.size())
    return createStringError("cut short");
  copyUpTo(lengthAt);
  out.append({1, 0, 0, 0, 0, 0, 0, 0}); // One word, which ends the block.
  copied = end;
  return cursor.JumpToBit(end * CHAR_BIT);
}

Error Summarizer::copyModule() {
  if (Error failure = cursor.EnterSubBlock(bitc::MODULE_BLOCK_ID))
    return failure;
  size_t start = position();
  for (;;) {
    BitstreamEntry entry;
    if (Error failure = cursor.advance().moveInto(entry))
      return failure;
    if (entry.Kind == BitstreamEntry::EndBlock)
      break;
    if (entry.Kind == BitstreamEntry::Error)
      return createStringError("malformed");
    bool needed = entry.ID == bitc::BLOCKINFO_BLOCK_ID ||
                  entry.ID == bitc::GLOBALVAL_SUMMARY_BLOCK_ID;
    if (Error failure = entry.Kind == BitstreamEntry::Record
                            ? cursor.skipRecord(entry.ID).takeError()
                        : needed ? cursor.SkipBlock()
                                 : emptyBlock())
      return failure;
  }
  copyUpTo(position());
  support::endian::write32le(
      &out[start - WORD], static_cast<uint32_t>((out.size() - start) / WORD));
  copyUpTo(file.size());
  return Error::success();
}

Error Summarizer::run() {
  if (Error failure = cursor.JumpToBit(WORD * CHAR_BIT))
    return failure;
  for (;;) {
    BitstreamEntry entry;
    if (Error failure = cursor.advance().moveInto(entry))
      return failure;
    if (entry.Kind != BitstreamEntry::SubBlock)
      return createStringError("malformed");
    if (entry.ID == bitc::MODULE_BLOCK_ID)
      return copyModule();
    if (Error failure = cursor.SkipBlock())
      return failure;
  }
}

bool hasOwnSymbolTable(const BitcodeFileContents &contents) {
  using irsymtab::storage::Header;
  if (contents.Symtab.size() < sizeof(Header))
    return false;
  const auto *header = reinterpret_cast<const Header *>(contents.Symtab.data());
  return header->Version == Header::kCurrentVersion &&
         header->Modules.Size == 1 &&
         contents.StrtabForSymtab.substr(header->Producer.Offset,
                                         header->Producer.Size) ==
             LTOD_LLVM_VERSION;
}

} // namespace

GBytes *bridge_summarize(struct span bitcode) {
  auto contents =
      expectedToStdOptional(getBitcodeFileContents({toRef(bitcode), ""}));
  if (!contents || contents->Mods.size() != 1 ||
      !hasOwnSymbolTable(*contents) || !toRef(bitcode).starts_with("BC"))
    return nullptr;
  auto info = expectedToStdOptional(contents->Mods[0].getLTOInfo());
  Summarizer summarizer(toRef(bitcode));
  // A link may choose full LTO for unified bitcode.
  if (!info || !info->IsThinLTO || info->UnifiedLTO ||
      errorToBool(summarizer.run()))
    return nullptr;
  return toBytes(std::move(summarizer.out));
}
