"""The options under which a program is built."""

import dataclasses
import random


@dataclasses.dataclass(frozen=True)
class Mix:
    name: str
    compile: tuple[str, ...] = ()
    link: tuple[str, ...] = ()
    weight: int = 1


SAMPLES = "samples.prof"
# Modules that were compiled with different profiles cannot import from each other.
LINK_SAMPLES = "link.prof"
USE_SAMPLES = (f"-fprofile-sample-use={SAMPLES}",), (
    f"--lto-sample-profile={LINK_SAMPLES}",
)
CROSS = ("i386", "aarch64")

MIXES = (
    Mix("plain", weight=4),
    Mix("dwarf4", ("-gdwarf-4",), weight=2),
    Mix("dwarf5", ("-gdwarf-5",), weight=4),
    Mix("line-tables", ("-gline-tables-only",), weight=2),
    Mix(
        "type-units", ("-g", "-fdebug-types-section"), ("-mllvm=-generate-type-units",)
    ),
    Mix("compressed", ("-g", "-gz"), ("--compress-debug-sections=zlib",)),
    Mix("split-dwarf", ("-g", "-gsplit-dwarf"), ("--plugin-opt=dwo_dir=out/dwo",), 2),
    Mix("samples", ("-gline-tables-only", *USE_SAMPLES[0]), USE_SAMPLES[1], 2),
    Mix(
        "samples-g",
        ("-g", "-fdebug-info-for-profiling", *USE_SAMPLES[0]),
        USE_SAMPLES[1],
    ),
    Mix("instrumented", ("-g", "-fprofile-generate")),
    Mix("vtables", ("-g", "-fwhole-program-vtables", "-fvisibility=hidden")),
    Mix("full", ("-g", "-flto=full")),
    *(Mix(name, ("-g", f"--target={name}-linux-gnu")) for name in CROSS),
)

# The last of each goes with the compiler's flags.
OUTPUTS = (
    (("-pie",), "-fPIE"),
    (("-pie", "--gc-sections", "--icf=safe"), "-fPIE"),
    (("-pie", "--export-dynamic"), "-fPIE"),
    (("-shared",), "-fPIC"),
    (("-shared", "-Bsymbolic", "--lto-O3"), "-fPIC"),
    (("-r",), "-fPIE"),
    (("-z", "notext"), "-fno-pic"),
)

FILE_FLAGS = (
    "-O1",
    "-O2",
    "-O3",
    "-Os",
    "-Oz",
    "-g0",
    "-fno-inline",
    "-ffast-math",
    "-fwrapv",
    "-fno-strict-aliasing",
    "-fstack-protector-strong",
    "-fno-omit-frame-pointer",
    "-fno-unroll-loops",
    "-fno-builtin",
    "-fno-jump-tables",
    "-fno-plt",
    "-fno-asynchronous-unwind-tables",
    "-fno-semantic-interposition",
    "-fcommon",
)
X86_FILE_FLAGS = (
    "-march=x86-64-v2",
    "-march=haswell",
    "-march=skylake-avx512",
    "-mtune=znver3",
    "-mprefer-vector-width=128",
    "-fcf-protection",
    "-mno-red-zone",
)


def choose(rng: random.Random, name: str | None, is_native: bool) -> Mix:
    mixes = [
        mix
        for mix in MIXES
        if name in (None, mix.name) and not (is_native and mix.name in CROSS)
    ]
    return rng.choices(mixes, [mix.weight for mix in mixes])[0]
