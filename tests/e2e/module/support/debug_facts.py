#!/usr/bin/env python3
"""Prints what debug info says about the source, whatever its layout is.

The lines are sorted, and hold no address, offset or index. So two linkers give
the same text if they describe the same code in the same way.
"""

import re
import subprocess
import sys

KEPT = re.compile(
    r"DW_AT_(name|linkage_name|type|abstract_origin|specification|import"
    r"|(decl|call)_(file|line|column))\s+\((0x[0-9a-f]+ ?)?(.*)\)$"
)


def dump(option, paths):
    command = ["llvm-dwarfdump", *option.split(), *paths]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def entries(paths):
    for entry in dump("--debug-info --debug-types", paths).split("\n\n"):
        tag = re.search(r"DW_TAG_\w+", entry)
        if tag and not tag[0].endswith("_unit"):
            found = filter(None, map(KEPT.search, entry.splitlines()))
            yield " ".join([tag[0], *(f"{m[1]}={m[5]}" for m in found)])


def sequences(paths):
    files, rows, index, start = {}, [], None, None
    for line in dump("--debug-line", paths).splitlines():
        words = line.split()
        if match := re.match(r"file_names\[ *(\d+)\]", line):
            index = match[1]
        elif words[:1] == ["name:"]:
            files[index] = words[1]
        elif words[:1] == ["md5_checksum:"]:
            yield f"checksum {files[index]} {words[1]}"
        elif line.startswith("0x"):
            address = int(words[0], 16)
            start = start if rows else address
            place = f"{files[words[3]]}:{words[1]}:{words[2]}"
            if not rows or rows[-1][1] != place:
                rows.append((address - start, place))
            if "end_sequence" in words:
                yield "rows " + " ".join(f"{at}={place}" for at, place in rows)
                rows = []


def debug_facts(paths):
    return sorted([*entries(paths), *sequences(paths)])


if __name__ == "__main__":
    print("\n".join(debug_facts(sys.argv[1:])))
