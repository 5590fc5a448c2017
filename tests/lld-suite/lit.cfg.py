"""Configures lit for lld's tests, with the programs that are on PATH."""

import os
import pathlib
import sys

import lit.formats

config = globals()["config"]
here = pathlib.Path(__file__).parent

config.name = "lld"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(here.parent / "output")
config.environment.update(
    {name: os.environ[name] for name in ("PATH", "LTOD_DIR", "LTOD_CONFIG")}
)
config.target_triple = config.host_triple = "x86_64-pc-linux-gnu"
config.available_features.update(
    "aarch64 amdgpu arm avr hexagon loongarch mips msp430 ppc riscv sparc systemz x86 "
    "shell system-linux thread_support zlib zstd".split()
)
config.substitutions += [
    ("%python", sys.executable),
    ("%errc_ENOENT", "'No such file or directory'"),
    ("%errc_EISDIR", "'Is a directory'"),
    ("%errc_EACCES", "'Permission denied'"),
]
