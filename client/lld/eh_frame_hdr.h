// A function that optimization leaves empty has the address of the next one.
// lld then keeps only the first of the two in the table by which the unwinder
// finds a function's frame description (FDE), and an exception in the second
// ends the program.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Points each such entry of a linked file at the function that has code. Any
// other file stays as it is.
void eh_frame_hdr_repair(uint8_t *data, size_t size);
