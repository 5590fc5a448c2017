// The sizes of attribute values.
#include "daemon/worker/restore/dwarf.h"

// A fixed size is stored as FIXED plus the number of bytes.
enum { UNKNOWN, LEB, STRING, BLOCK1, BLOCK2, BLOCK4, BLOCK_LEB, FIXED };

// References of other sizes than four bytes could not be corrected in place.
// LLVM writes none, so they are left out. An address has its unit's size.
static const uint8_t layouts[] = {
    [0x03] = BLOCK2,     // block2
    [0x04] = BLOCK4,     // block4
    [0x05] = FIXED + 2,  // data2
    [0x06] = FIXED + 4,  // data4
    [0x07] = FIXED + 8,  // data8
    [0x08] = STRING,     // string
    [0x09] = BLOCK_LEB,  // block
    [0x0a] = BLOCK1,     // block1
    [0x0b] = FIXED + 1,  // data1
    [0x0c] = FIXED + 1,  // flag
    [0x0d] = LEB,        // sdata
    [0x0e] = FIXED + 4,  // strp
    [0x0f] = LEB,        // udata
    [0x10] = FIXED + 4,  // ref_addr
    [0x13] = FIXED + 4,  // ref4
    [0x17] = FIXED + 4,  // sec_offset
    [0x18] = BLOCK_LEB,  // exprloc
    [0x19] = FIXED,      // flag_present
    [0x1a] = LEB,        // strx
    [0x1b] = LEB,        // addrx
    [0x1e] = FIXED + 16, // data16
    [0x1f] = FIXED + 4,  // line_strp
    [0x20] = FIXED + 8,  // ref_sig8
    [0x21] = FIXED,      // implicit_const
    [0x22] = LEB,        // loclistx
    [0x23] = LEB,        // rnglistx
    [0x25] = FIXED + 1,  // strx1
    [0x26] = FIXED + 2,  // strx2
    [0x27] = FIXED + 3,  // strx3
    [0x28] = FIXED + 4,  // strx4
    [0x29] = FIXED + 1,  // addrx1
    [0x2a] = FIXED + 2,  // addrx2
    [0x2b] = FIXED + 3,  // addrx3
    [0x2c] = FIXED + 4,  // addrx4
};

enum {
  DW_FORM_GNU_addr_index = 0x1f01,
  DW_FORM_GNU_str_index = 0x1f02,
  DW_FORM_LLVM_addrx_offset = 0x2001,
};

static unsigned layout_of(uint64_t form) {
  if (form < G_N_ELEMENTS(layouts))
    return layouts[form];
  return form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index
             ? LEB
             : UNKNOWN;
}

void dwarf_skip_form(struct reader *in, uint64_t form) {
  unsigned layout = layout_of(form);
  if (layout >= FIXED) {
    read_skip(in, layout - FIXED);
  } else if (layout == LEB) {
    read_uleb(in);
  } else if (layout == STRING) {
    read_skip_string(in);
  } else if (layout == BLOCK_LEB) {
    read_skip(in, read_uleb(in));
  } else if (layout != UNKNOWN) {
    read_skip(in, read_fixed(in, 1U << (layout - BLOCK1)));
  } else if (form == DW_FORM_LLVM_addrx_offset) {
    read_uleb(in);
    read_skip(in, 4);
  } else {
    reader_fail(in);
  }
}
