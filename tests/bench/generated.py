"""A generated program of any number of modules, each with 50 global symbols."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import VARIANTS, Link, Program
from tools import CC, CORES, run

STEPS = 3
VARIABLES = 45
BATCH = 200


def module_text(index: int, count: int) -> str:
    """The modules form a tree of calls, and each imports from a few others."""
    choose = random.Random(index)
    used = [choose.randrange(count) for _ in range(STEPS)]
    children = [child for child in (2 * index + 1, 2 * index + 2) if child < count]
    names = [f"value_{index}_{number}" for number in range(VARIABLES)]
    lines = [f"unsigned {name} = {choose.randrange(999)};" for name in names]
    table = ", ".join(f"&{name}" for name in names)
    lines.append(f"static unsigned *const table[] = {{{table}}};")
    lines += [f"unsigned leaf_{other}(unsigned);" for other in used]
    lines += [f"unsigned walk_{child}(unsigned);" for child in children]

    def define(name: str, result: str) -> None:
        lines.extend([f"unsigned {name}(unsigned x) {{", f"  return {result};", "}"])

    define(f"leaf_{index}", f"x * {2 * index + 3}u + {names[0]}")
    for step, other in enumerate(used):
        define(f"step_{index}_{step}", f"*table[x % {VARIABLES}] += leaf_{other}(x)")
    calls = [f"step_{index}_{step}(x + {step})" for step in range(STEPS)]
    calls += [f"walk_{child}(x)" for child in children]
    define(f"walk_{index}", " + ".join(calls))
    if index == 0:
        lines.append("int main(int count, char **words) { return !walk_0(count); }")
    return "\n".join(lines) + "\n"


def is_stale(source: Path) -> bool:
    built = source.with_suffix(".bc")
    return not built.exists() or built.stat().st_mtime_ns <= source.stat().st_mtime_ns


class Generated(Program):
    links = (Link("generated", ("*.bc",)),)
    sources = ("*.c",)
    has_dead_code = False

    def __init__(self, modules: int) -> None:
        self.name = f"generated-{modules}"
        self.modules = modules

    def unpack(self, downloads: Path, tree: Path) -> list[Path]:
        tree.mkdir()
        for index in range(self.modules):
            (tree / f"m{index}.c").write_text(module_text(index, self.modules))
        return []

    def compile(self, tree: Path, variant: str) -> None:
        # The front end takes many files at once, and starting it is most of
        # the cost of a small one.
        flags = [
            "-debug-info-kind=constructor" if flag == "-g" else flag
            for flag in VARIANTS[variant]
        ]
        command = [CC, "-cc1", "-emit-llvm-bc", "-pic-level", "2", "-pic-is-pie"]
        command += ["-dwarf-version=5", *flags]
        stale = [source.name for source in tree.glob("*.c") if is_stale(source)]
        batches = [stale[at:at + BATCH] for at in range(0, len(stale), BATCH)]
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda batch: run(command + batch, tree), batches))
