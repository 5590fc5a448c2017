// Runs lld, and turns its calls into LLVM's LTO into calls of `hooks`. The
// `real` functions are LLVM's own, and together they are stock lld.
#include "client/lld/lld.h"
#include "common/base/intercept.h"

#include <lld/Common/Driver.h>
#include <lld/Common/ErrorHandler.h>
#include <llvm/LTO/LTO.h>
#include <llvm/Support/FileOutputBuffer.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/ManagedStatic.h>
#include <llvm/Support/Process.h>

using namespace llvm;
using namespace llvm::lto;

LLD_HAS_DRIVER(elf)

namespace {

struct Link {
  lld_hooks hooks = {};
  struct arena *arena = nullptr;
  DenseMap<const InputFile *, void *> inputs;
  // lld's symbols point into these files.
  std::vector<
      std::pair<std::unique_ptr<InputFile>, std::vector<SymbolResolution>>>
      added;
  std::optional<lld_object_list> objects;
  unsigned partitions = 1;
  bool keepsObjects = false;
  AddBufferFn addBuffer;
};

Link *current;

// Standard error, with each message shown to the hooks first.
class ErrorStream : public raw_ostream {
  void write_impl(const char *text, size_t size) override {
    current->hooks.on_message(current->hooks.context, span_of(text, size));
    errs().write(text, size);
  }
  uint64_t current_pos() const override { return errs().tell(); }

public:
  ErrorStream() : raw_ostream(/*unbuffered=*/true) {}
  bool has_colors() const override { return errs().has_colors(); }
};

class Output : public FileOutputBuffer {
  std::unique_ptr<FileOutputBuffer> file;

public:
  explicit Output(std::unique_ptr<FileOutputBuffer> real)
      : FileOutputBuffer(real->getPath()), file(std::move(real)) {}
  uint8_t *getBufferStart() const override { return file->getBufferStart(); }
  uint8_t *getBufferEnd() const override { return file->getBufferEnd(); }
  size_t getBufferSize() const override { return file->getBufferSize(); }
  void discard() override { file->discard(); }
  Error commit() override {
    current->hooks.on_output(current->hooks.context, getBufferStart(),
                             getBufferSize());
    return file->commit();
  }
};

text_list toWords(ArrayRef<std::string> texts) {
  text_list words = {static_cast<const char **>(arena_alloc(
                         current->arena, texts.size(), sizeof *words.at)),
                     0};
  for (const std::string &text : texts)
    words.at[words.count++] =
        arena_text(current->arena, span_of(text.data(), text.size()));
  return words;
}

// The rest of what lld sets comes from LLVM's options, or is the same always.
static_assert(sizeof(Config) == 1440, "see what lld puts into the new fields");

text_list optionsOf(const Config &config, LTO::LTOKind kind) {
  const auto flag = [](bool isOn, const std::string &name) {
    return isOn ? name : "no-" + name;
  };
  const TargetOptions &target = config.Options;
  const std::optional<uint64_t> &hotness = config.RemarksHotnessThreshold;
  std::vector<std::string> options = {
      "O" + std::to_string(config.OptLevel),
      "CGO" + std::to_string(static_cast<int>(config.CGOptLevel)),
      "lto-partitions=" + std::to_string(current->partitions),
      "mcpu=" + config.CPU,
      !config.RelocModel                 ? "relocation=module"
      : config.RelocModel == Reloc::PIC_ ? "relocation=pic"
                                         : "relocation=static",
      "newpm-passes=" + config.OptPipeline,
      "aa-pipeline=" + config.AAPipeline,
      "dwo_dir=" + config.DwoDir,
      "sample-profile=" + config.SampleProfile,
      "cs-profile-path=" + config.CSIRProfile,
      "opt-remarks-filename=" + config.RemarksFilename,
      "opt-remarks-passes=" + config.RemarksPasses,
      "opt-remarks-format=" + config.RemarksFormat,
      "opt-remarks-hotness-threshold=" +
          (hotness ? std::to_string(*hotness) : "auto"),
      flag(config.RemarksWithHotness, "opt-remarks-with-hotness"),
      flag(config.DisableVerify, "disable-verify"),
      flag(config.RunCSIRInstr, "cs-profile-generate"),
      flag(config.PGOWarnMismatch, "pgo-warn-mismatch"),
      flag(config.HasWholeProgramVisibility, "whole-program-visibility"),
      flag(config.ValidateAllVtablesHaveTypeInfos, "validate-type-infos"),
      flag(config.AllVtablesHaveTypeInfos, "all-vtables-have-type-infos"),
      flag(config.AlwaysEmitRegularLTOObj, "emit-empty-full-object"),
      flag(target.BBAddrMap, "basic-block-address-map"),
      flag(target.UniqueBasicBlockSectionNames,
           "unique-basic-block-section-names")};
  if (target.BBSections == BasicBlockSection::All)
    options.emplace_back("basic-block-sections=all");
  if (target.BBSections == BasicBlockSection::List &&
      target.BBSectionsFuncListBuf)
    options.push_back(
        "basic-block-sections=" +
        target.BBSectionsFuncListBuf->getBufferIdentifier().str());
  if (kind != LTO::LTOK_Default)
    options.insert(
        options.end(),
        {"unifiedlto", flag(kind == LTO::LTOK_UnifiedThin, "thinlto")});
  return toWords(options);
}

bool showsLLVM(const Config &config) {
  // --save-temps, in any form, keeps the names of values.
  return !config.ShouldDiscardValueNames || config.PreCodeGenModuleHook ||
         config.CGFileType != CodeGenFileType::ObjectFile ||
         config.DebugPassManager || config.TimeTraceEnabled ||
         !config.StatsFile.empty() || !config.ThinLTOModulesToCompile.empty();
}

Error addObject(const lld_object &object, const AddStreamFn &addStream) {
  const char *name = object.source ? object.source : "ld-temp.o";
  const StringRef data(reinterpret_cast<const char *>(object.data.data),
                       object.data.size);
  // lld writes to files only the objects that it got as streams.
  if (current->addBuffer && !current->keepsObjects) {
    current->addBuffer(object.task, name,
                       MemoryBuffer::getMemBuffer(data, name, false));
    return Error::success();
  }
  Expected<std::unique_ptr<CachedFileStream>> stream =
      addStream(object.task, name);
  if (!stream)
    return stream.takeError();
  *(*stream)->OS << data;
  return (*stream)->commit();
}

} // namespace

INTERCEPT(Expected<std::unique_ptr<InputFile>>, create_input,
          MemoryBufferRef buffer) {
  void *input = current->hooks.on_bitcode(
      current->hooks.context, buffer.getBufferIdentifier().str().c_str(),
      span_of(buffer.getBufferStart(), buffer.getBufferSize()));
  Expected<std::unique_ptr<InputFile>> file = real_create_input(buffer);
  if (file)
    current->inputs[file->get()] = input;
  return file;
}

INTERCEPT(void, new_lto, LTO *lto, Config config, ThinBackend backend,
          unsigned partitions, LTO::LTOKind kind) {
  current->partitions = partitions;
  current->keepsObjects = config.AlwaysEmitRegularLTOObj;
  const lld_config described = {
      optionsOf(config, kind),
      toWords({config.SampleProfile,
               config.RunCSIRInstr ? "" : config.CSIRProfile}),
      showsLLVM(config)};
  current->hooks.on_config(current->hooks.context, &described);
  real_new_lto(lto, std::move(config), std::move(backend), partitions, kind);
}

INTERCEPT(Error, add_input, LTO * /*lto*/, std::unique_ptr<InputFile> file,
          ArrayRef<SymbolResolution> resolutions) {
  std::vector<uint8_t> bits;
  bits.reserve(resolutions.size());
  for (const SymbolResolution &each : resolutions)
    bits.push_back((each.Prevailing * LTOD_PREVAILING) |
                   (each.VisibleToRegularObj * LTOD_VISIBLE) |
                   (each.ExportDynamic * LTOD_EXPORT_DYNAMIC) |
                   (each.FinalDefinitionInLinkageUnit * LTOD_FINAL) |
                   (each.LinkerRedefined * LTOD_REDEFINED));
  current->hooks.on_resolved(current->hooks.context,
                             current->inputs.lookup(file.get()),
                             span_of(bits.data(), bits.size()));
  current->added.emplace_back(std::move(file), resolutions.vec());
  return Error::success();
}

INTERCEPT(unsigned, count_tasks, LTO *lto) {
  lld_object_list objects = {};
  if (!current->added.empty() &&
      current->hooks.compile(current->hooks.context, &objects)) {
    current->objects = objects;
    return std::max(current->partitions,
                    objects.count ? objects.at[objects.count - 1].task + 1 : 0);
  }
  for (auto &[file, resolutions] : current->added)
    lld::checkError(real_add_input(lto, std::move(file), resolutions));
  return real_count_tasks(lto);
}

INTERCEPT(Expected<FileCache>, open_cache, const Twine &name,
          const Twine &prefix, const Twine &directory, AddBufferFn addBuffer) {
  if (!current->objects && directory.str() != LLD_NO_CACHE)
    return real_open_cache(name, prefix, directory, std::move(addBuffer));
  current->addBuffer = std::move(addBuffer);
  return FileCache();
}

INTERCEPT(Error, run_lto, LTO *lto, AddStreamFn addStream, FileCache cache) {
  if (!current->objects)
    return real_run_lto(lto, std::move(addStream), std::move(cache));
  for (const lld_object &each :
       ArrayRef(current->objects->at, current->objects->count))
    if (Error failure = addObject(each, addStream))
      return failure;
  return Error::success();
}

INTERCEPT(Expected<std::unique_ptr<FileOutputBuffer>>, create_output,
          StringRef path, size_t size, unsigned flags) {
  Expected<std::unique_ptr<FileOutputBuffer>> file =
      real_create_output(path, size, flags);
  if (!file)
    return file;
  return std::make_unique<Output>(std::move(*file));
}

int lld_main(text_list words, const struct lld_hooks *hooks,
             struct arena *arena) {
  // Like lld, this frees nothing on the way out.
  current = new Link;
  current->hooks = *hooks;
  current->arena = arena;
  static ErrorStream errors;
  std::vector<const char *> arguments = {"ld.lld"};
  arguments.insert(arguments.end(), words.at, words.at + words.count);
  int count = static_cast<int>(arguments.size());
  const char **vector = arguments.data();
  const InitLLVM llvm(count, vector);
  sys::Process::UseANSIEscapeCodes(true);
  const bool isDone =
      lld::elf::link(arguments, outs(), errors,
                     /*exitEarly=*/true, /*disableOutput=*/false);
  if (FileOutputBuffer *output = lld::errorHandler().outputBuffer.get())
    output->discard();
  outs().flush();
  return isDone ? 0 : 1;
}

void lld_report(enum ltod_severity severity, const char *text) {
  if (severity == LTOD_ERROR)
    lld::error(text);
  else if (severity == LTOD_WARNING)
    lld::warn(text);
  else
    lld::message(text);
}
