// The stated limits. Input past one is refused before memory is spent on it.
#pragma once

// One module, profile, included file or object.
#define LIMIT_BLOB_BYTES ((size_t)2000 << 20)
// One message, which may carry a blob that does not compress.
#define LIMIT_FRAME_BYTES ((size_t)2040 << 20)
// The first message of a connection, which is read before authentication.
#define LIMIT_HELLO_BYTES ((size_t)16 << 10)
// Bitcode files in one link.
#define LIMIT_INPUTS ((size_t)1000000)
// Files that one link's assembly and options may read.
#define LIMIT_FILES ((size_t)100000)
