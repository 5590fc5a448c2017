"""Writes a seeded C program and a sample profile of it, in text form.

Usage: generate.py SEED. The profile's call graph has cycles, and inlined calls
that are not inlined again, so the order in which LLVM annotates the functions
shows in the code.
"""

import pathlib
import random
import sys

FILES = 4
PER_FILE = 5
NO_INLINE = "__attribute__((noinline)) "
rng = random.Random(int(sys.argv[1]))
names = [f"f{n}" for n in rng.sample(range(100), FILES * PER_FILE)]
calls = {name: rng.sample(names, 3) for name in names}


def source(name):
    """The function's calls are on its lines 2, 4 and 6."""
    lines = [f"{rng.choice(['', NO_INLINE])}int {name}(int n) {{"]
    for i, callee in enumerate(calls[name]):
        lines.append(f"  if (n > 0 && n % {i + 2} == 0)")
        lines.append(f"    n -= 1 + ({callee}(n / 3) & 1), sink += n * {i + 3};")
    return "\n".join(lines + ["  return n;", "}", ""])


def samples(name, depth):
    """Returns the total and the lines of one instance of a function."""
    total, lines = 0, []
    for offset in range(1, 8):
        count = rng.choice([0, 1, 40, 900, 5000]) * rng.randint(1, 3)
        callee = calls[name][offset // 2 - 1] if offset % 2 == 0 else None
        if callee and depth < 3 and rng.random() < 0.5:
            count, inner = samples(callee, depth + 1)
            lines += [f"{' ' * depth}{offset}: {callee}:{count}", *inner]
        else:
            target = f" {callee}:{count}" if callee and count else ""
            lines.append(f"{' ' * depth}{offset}: {count}{target}")
        total += count
    return total, lines


header = "extern volatile int sink;\n" + "".join(f"int {n}(int);\n" for n in names)
for file in range(FILES):
    own = names[file::FILES]
    pathlib.Path(f"part{file}.c").write_text(header + "".join(map(source, own)))
uses = " + ".join(f"{name}(argc * 60)" for name in names)
pathlib.Path("main.c").write_text(
    f"{header}volatile int sink;\n"
    f"int main(int argc, char **argv) {{ return {uses} > 9999; }}\n"
)

profile = []
for name in rng.sample(names, len(names) - 4):
    total, lines = samples(name, 1)
    profile += [f"{name}:{total}:{rng.randint(1, 3000)}", *lines]
pathlib.Path("profile.txt").write_text("\n".join(profile) + "\n")
pathlib.Path("symbols.txt").write_text("\n".join(["main", *names]) + "\n")
