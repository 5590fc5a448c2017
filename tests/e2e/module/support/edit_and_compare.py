#!/usr/bin/env python3
"""Edits a random program in the current folder, and relinks it after each edit.

Every relink must equal a link from an empty cache byte for byte, print what
lld's program prints, and have the same debug info. The edits are all kinds in a
random order, again and again; the first only inserts lines.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from debug_facts import debug_facts
from program import Program


def run(*command, **environment):
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, env={**os.environ, **environment}
    ).stdout


def compile_changes(program, compiler):
    for name, text in program.sources().items():
        path = Path(name)
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            if path.suffix != ".h":
                run(*compiler, "-c", name)


def link(command, linker, output, **environment):
    # The name of the output is in the names of its .dwo files.
    shutil.rmtree("program_dwo", ignore_errors=True)
    run(*command, f"-fuse-ld={linker}", "-o", "program", **environment)
    os.replace("program", output)
    split = sorted(Path("program_dwo").glob("*.dwo"))
    contents = [Path(output).read_bytes(), *(path.read_bytes() for path in split)]
    return contents, split


def clean_link(command):
    cache = str(Path("clean-cache").resolve())
    try:
        return link(command, "ltod", "clean", LTOD_DIR=cache)[0]
    finally:
        run("ltod", "stop", LTOD_DIR=cache)
        shutil.rmtree(cache)


def check(program, compiler):
    """Returns what is wrong with the relink, if anything."""
    compile_changes(program, compiler)
    command = [*compiler, *(f"{name}.o" for name in program.order)]
    relinked, split = link(command, "ltod", "relinked")
    facts = debug_facts(["relinked", *split])
    if relinked != clean_link(command):
        return "the relink differs from a clean link"
    _, split = link(command, "lld", "oracle")
    if run("./relinked") != run("./oracle"):
        return "the program behaves unlike lld's"
    differences = set(facts) ^ set(debug_facts(["oracle", *split]))
    if differences:
        return "the debug info differs from lld's:\n" + "\n".join(sorted(differences))
    return None


def edits(generator, count):
    chosen = [Program.insert_lines]
    while len(chosen) < count:
        chosen += generator.sample(Program.EDITS, len(Program.EDITS))
    return chosen[:count]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--edits", type=int, default=10)
    parser.add_argument("--files", type=int, default=3)
    parser.add_argument("compiler", nargs=argparse.REMAINDER, help="with its flags")
    options = parser.parse_args()
    compiler = [*options.compiler, "-flto=thin"]
    generator = random.Random(options.seed)
    program = Program(generator, compiler[0].endswith("++"), options.files)
    steps = [lambda _: None, *edits(generator, options.edits)]
    for number, edit in enumerate(steps):
        edit(program)
        if problem := check(program, compiler):
            sys.exit(f"seed {options.seed}, edit {number} ({edit.__name__}): {problem}")


if __name__ == "__main__":
    main()
