#include "daemon/worker/bridge/api/link.hpp"

#include "daemon/worker/bridge/codec/backend_index.hpp"

using namespace llvm;

Expected<std::vector<lto::SymbolResolution>>
ltod::resolutionsOf(const lto::InputFile &input, struct span resolutions) {
  if (input.symbols().size() != resolutions.size)
    return createStringError("its symbols changed during the link");
  std::vector<lto::SymbolResolution> converted(resolutions.size);
  for (size_t i = 0; i < resolutions.size; i++) {
    uint8_t bits = resolutions.data[i];
    converted[i].Prevailing = (bits & RESOLUTION_PREVAILING) != 0;
    converted[i].VisibleToRegularObj = (bits & RESOLUTION_VISIBLE) != 0;
    converted[i].ExportDynamic = (bits & RESOLUTION_EXPORT_DYNAMIC) != 0;
    converted[i].FinalDefinitionInLinkageUnit = (bits & RESOLUTION_FINAL) != 0;
    converted[i].LinkerRedefined = (bits & RESOLUTION_REDEFINED) != 0;
  }
  return converted;
}

lto::LTO::LTOKind ltod::kindOf(const struct options &options) {
  static const lto::LTO::LTOKind kinds[] = {lto::LTO::LTOK_Default,
                                            lto::LTO::LTOK_UnifiedThin,
                                            lto::LTO::LTOK_UnifiedRegular};
  return kinds[options.unified % std::size(kinds)];
}

namespace {

class ObjectStream : public CachedFileStream {
public:
  explicit ObjectStream(std::function<void(struct span)> onObject)
      : CachedFileStream(nullptr), onObject(std::move(onObject)) {
    OS = std::make_unique<raw_svector_ostream>(buffer);
  }

  Error commit() override {
    onObject(span_of(buffer.data(), buffer.size()));
    return CachedFileStream::commit();
  }

private:
  std::function<void(struct span)> onObject;
  SmallVector<char, 0> buffer;
};

} // namespace

AddStreamFn ltod::objectStreams(void (*onObject)(void *, uint32_t, struct span),
                                void *context) {
  return [=](unsigned task, const Twine &) {
    return std::make_unique<ObjectStream>(
        [=](struct span object) { onObject(context, task, object); });
  };
}

Expected<std::unique_ptr<ModuleSummaryIndex>>
ltod::readShard(struct span index, ArrayRef<std::string> names) {
  auto parsed = getModuleSummaryIndex({toRef(index), "index"});
  if (!parsed)
    return parsed.takeError();
  StringMap<StringRef> renamed;
  for (size_t i = 0; i < names.size(); i++)
    renamed[utostr(i)] = names[i];
  for (StringRef path : (*parsed)->modulePaths().keys())
    if (!renamed.contains(path))
      return createStringError("its index names " + path +
                               ", which is not an input");
  renameModules(**parsed, renamed);
  return parsed;
}
