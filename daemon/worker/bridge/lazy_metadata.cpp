#include "daemon/worker/bridge/lazy_metadata.hpp"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Config/llvm-config.h>

using namespace llvm;
using namespace ltod;

// A bitcode reader's MetadataLoader has no public header. It shows itself when
// the reader calls parseMetadata, which the linker routes through here.
Error parseMetadata(void *loader, bool isModuleLevel) asm(
    "__real__ZN4llvm14MetadataLoader13parseMetadataEb");
Error onParseMetadata(void *loader, bool isModuleLevel) asm(
    "__wrap__ZN4llvm14MetadataLoader13parseMetadataEb");
Metadata *loadMetadata(void *loader, unsigned id) asm(
    "_ZN4llvm14MetadataLoader23getMetadataFwdRefOrLoadEj");

static thread_local void *latestLoader;

Error onParseMetadata(void *loader, bool isModuleLevel) {
  latestLoader = loader;
  return parseMetadata(loader, isModuleLevel);
}

namespace {

// A record without an abbreviation is a series of numbers in chunks of six
// bits: its code, its length and its operands. A chunk's top bit says that more
// follow.
constexpr unsigned chunkBits = 6;

// The enums, retained types, globals, imports and macros of a compile unit.
constexpr unsigned listOperands[] = {9, 10, 12, 13, 15};

constexpr unsigned fixedKinds[] = {
#define LLVM_FIXED_MD_KIND(id, name, value) value,
#include <llvm/IR/FixedMetadataKinds.def>
};

// Reads as much of a module as it takes to find the fields to hide. Each step
// gives false on anything unexpected, which LLVM's reader can then report.
class Scanner {
public:
  explicit Scanner(StringRef bitcode) : cursor(bitcode) {}

  bool run();

  std::vector<uint64_t> fields; // Positions in bits.
  std::vector<LazyMetadata::Attachment> attachments;

private:
  template <typename T> bool take(Expected<T> result, T &value) {
    return !errorToBool(std::move(result).moveInto(value));
  }
  bool jump(uint64_t bit) {
    return cursor.canSkipToPos(bit / CHAR_BIT) &&
           !errorToBool(cursor.JumpToBit(bit));
  }
  bool advance(unsigned flags) {
    return cursor.getAbbrevIDWidth() && take(cursor.advance(flags), entry);
  }
  bool enter(unsigned block);
  bool readRecord();
  bool readMetadataRecord();
  bool addUnit(uint64_t id);

  BitstreamCursor cursor;
  BitstreamEntry entry{};
  // The latest record:
  uint64_t start = 0;
  unsigned code = 0;
  SmallVector<uint64_t> operands;

  uint64_t stringCount = 0;
  uint64_t firstNode = 0;
  SmallVector<uint64_t> nodeSizes;
  SmallVector<uint64_t> units;
};

// Skips to the next such block among the children of the current one.
bool Scanner::enter(unsigned block) {
  while (advance(0)) {
    if (entry.Kind == BitstreamEntry::SubBlock && entry.ID == block)
      return !errorToBool(cursor.EnterSubBlock(block));
    bool skipped = entry.Kind == BitstreamEntry::SubBlock
                       ? !errorToBool(cursor.SkipBlock())
                       : entry.Kind == BitstreamEntry::Record &&
                             take(cursor.skipRecord(entry.ID), code);
    if (!skipped)
      break;
  }
  return false;
}

bool Scanner::readRecord() {
  if (!advance(BitstreamCursor::AF_DontPopBlockAtEnd) ||
      entry.Kind != BitstreamEntry::Record)
    return false;
  StringRef blob;
  start = cursor.GetCurrentBitNo();
  operands.clear();
  return take(cursor.readRecord(entry.ID, operands, &blob), code);
}

bool Scanner::readMetadataRecord() {
  switch (code) {
  case bitc::METADATA_STRINGS:
    stringCount = operands.empty() ? 0 : operands[0];
    return true;
  case bitc::METADATA_INDEX_OFFSET:
    firstNode = cursor.GetCurrentBitNo();
    return operands.size() == 2 &&
           jump(firstNode + operands[0] + (operands[1] << 32));
  case bitc::METADATA_INDEX:
    nodeSizes = operands;
    return true;
  case bitc::METADATA_NAME: {
    bool isUnits = equal(operands, StringRef("llvm.dbg.cu"));
    if (!readRecord())
      return false;
    if (isUnits)
      units = operands;
    return true;
  }
  case bitc::METADATA_GLOBAL_DECL_ATTACHMENT:
    // The reader ignores a record whose code is zero.
    fields.push_back(start);
    for (size_t i = 1; i + 1 < operands.size(); i += 2)
      attachments.push_back({operands[0], operands[i], operands[i + 1]});
    return entry.ID == bitc::UNABBREV_RECORD && operands.size() % 2;
  default:
    return false; // A small module has no index, and is read whole.
  }
}

bool Scanner::addUnit(uint64_t id) {
  if (id < stringCount || id - stringCount >= nodeSizes.size())
    return false;
  uint64_t position = firstNode;
  for (uint64_t size : ArrayRef(nodeSizes).take_front(id - stringCount + 1))
    position += size;
  if (!jump(position) || !readRecord() || code != bitc::METADATA_COMPILE_UNIT ||
      entry.ID != bitc::UNABBREV_RECORD || !jump(start))
    return false;
  constexpr unsigned header = 2; // The code and the length.
  for (unsigned i = 0; i < header + operands.size(); i++) {
    if (is_contained(listOperands, i - header))
      fields.push_back(cursor.GetCurrentBitNo());
    uint64_t ignored = 0;
    if (!take(cursor.ReadVBR64(chunkBits), ignored))
      return false;
  }
  return true;
}

bool Scanner::run() {
  // Older versions keep more in the lists, and number custom kinds otherwise.
  constexpr StringLiteral producer = "LLVM" LLVM_VERSION_STRING;
  StringRef major = producer.take_front(producer.find('.') + 1);
  if (!enter(bitc::IDENTIFICATION_BLOCK_ID) || !readRecord() ||
      !equal(ArrayRef(operands).take_front(major.size()), major))
    return false;
  cursor = BitstreamCursor(cursor.getBitcodeBytes());
  if (!enter(bitc::MODULE_BLOCK_ID) || !enter(bitc::METADATA_BLOCK_ID))
    return false;
  while (readRecord())
    if (!readMetadataRecord())
      return false;
  auto isValid = [&](const LazyMetadata::Attachment &attachment) {
    return attachment.kind < std::size(fixedKinds) &&
           attachment.node >= stringCount &&
           attachment.node - stringCount < nodeSizes.size();
  };
  return entry.Kind == BitstreamEntry::EndBlock &&
         all_of(attachments, isValid) &&
         all_of(units, [&](uint64_t id) { return addUnit(id); });
}

// Makes a number zero, in as many chunks as it had.
void clearField(uint8_t *bytes, uint64_t bit) {
  for (bool more = true; more; bit++) {
    for (uint64_t top = bit + chunkBits - 1; bit < top; bit++)
      bytes[bit / CHAR_BIT] &= ~(1U << (bit % CHAR_BIT));
    more = (bytes[bit / CHAR_BIT] >> (bit % CHAR_BIT)) & 1U;
  }
}

} // namespace

void LazyMetadata::hide(const BitcodeModule &module) {
  // A module with the addresses of labels reads its metadata as it is opened.
  latestLoader = nullptr;
  StringRef bitcode = module.getBuffer();
  Scanner scanner(bitcode);
  if (!bitcode.contains("Debug Info Version") || !scanner.run())
    return;
  for (uint64_t field : scanner.fields)
    clearField(const_cast<uint8_t *>(bitcode.bytes_begin()), field);
  attachments = std::move(scanner.attachments);
}

Error LazyMetadata::materialize(Module &module) {
  if (Error failure = module.materializeMetadata())
    return failure;
  loader = latestLoader;
  if (attachments.empty())
    return Error::success();
  for (GlobalVariable &variable : module.globals())
    globals.push_back(&variable);
  for (Function &function : module)
    globals.push_back(&function);
  // What follows those is aliases and ifuncs, of which only an ifunc has any.
  globals.resize(globals.size() + module.alias_size());
  for (GlobalIFunc &ifunc : module.ifuncs())
    globals.push_back(&ifunc);
  for (const Attachment &attachment : attachments)
    if (!loader || attachment.global >= globals.size() ||
        !globals[attachment.global])
      return createStringError("Invalid metadata attachment");
  return Error::success();
}

void LazyMetadata::attach(function_ref<bool(GlobalObject &)> isNeeded) {
  // A global's attachments are adjacent, and keep their order.
  for (size_t before = SIZE_MAX; attachments.size() < before;) {
    before = attachments.size();
    erase_if(attachments, [&](const Attachment &attachment) {
      GlobalObject &global = *globals[attachment.global];
      if (!isNeeded(global))
        return false;
      auto id = static_cast<unsigned>(attachment.node);
      if (auto *node = dyn_cast_or_null<MDNode>(loadMetadata(loader, id)))
        global.addMetadata(static_cast<unsigned>(attachment.kind), *node);
      return true;
    });
  }
}
