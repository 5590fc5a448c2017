#include "daemon/worker/profile/text_sizes.h"

#include "common/formats/elf_file.h"

static bool starts_with(struct span name, const char *prefix) {
  size_t size = strlen(prefix);
  return name.size >= size && memcmp(name.data, prefix, size) == 0;
}

struct text_sizes text_sizes_of(struct span object) {
  struct text_sizes sizes = {0};
  struct elf_file native;
  if (!elf_file_open(object, &native))
    return sizes;
  size_t table = native.header.e_shstrndx == SHN_XINDEX
                     ? elf_file_section(&native, 0).sh_link
                     : native.header.e_shstrndx;
  struct span names = elf_file_contents(&native, table);
  for (size_t i = 0; i < native.section_count; i++) {
    Elf64_Shdr section = elf_file_section(&native, i);
    if (!(section.sh_flags & SHF_EXECINSTR) || section.sh_name >= names.size)
      continue;
    struct span name =
        span_of(names.data + section.sh_name, names.size - section.sh_name);
    sizes.total += section.sh_size;
    if (starts_with(name, ".text.hot."))
      sizes.hot += section.sh_size;
    if (starts_with(name, ".text.unlikely.") ||
        starts_with(name, ".text.split."))
      sizes.cold += section.sh_size;
  }
  return sizes;
}
