#!/usr/bin/env python3
"""Links bitcode files again and again, each time with one small change.

The cache is then full of results that nearly fit. Each link must give the objects
that it gives with nothing reused, and those must hold lld's code and lines.
Changes add up. The current folder ends with the files of the last link.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mutations import mutate


def run(*command, **environment):
    return subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, **environment}
    )


class Module:
    def __init__(self, path):
        self.source = Path(Path(path).stem + ".ll")
        self.object = self.source.with_suffix(".changed.o")
        text = subprocess.check_output(["llvm-dis", path, "-o", "-"], text=True)
        self.is_thin = '"ThinLTO", i32 0' not in text
        self.text = re.sub(r"(?m)^\^.*\n", "", text)  # Drops the summary.
        self.assemble(self.text)

    def assemble(self, text):
        """Returns whether the text is a valid module."""
        self.source.write_text(text)
        summary = ["-module-summary", "-module-hash"] * self.is_thin
        result = run("opt", *summary, self.source, "-o", self.object)
        return not result.returncode and not result.stderr


def link(linker, arguments):
    folder = Path(linker)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    outputs = ["-o", folder / "library", f"-plugin-opt=obj-path={folder}/object"]
    return run(f"ld.{linker}", "-shared", *arguments, *outputs, LTOD_VERIFY="1")


def code_from(linker):
    objects = sorted(Path(linker).glob("object*"))
    listing = subprocess.check_output(["llvm-objdump", "-drl", *objects], text=True)
    return re.sub(r".*file format.*", "", listing).split()


def check(arguments):
    """Returns whether lld accepts the files, and exits if ltod then differs."""
    if link("lld", arguments).returncode:
        return False
    result = link("ltod", arguments)
    if result.returncode:
        sys.exit(result.stderr)
    if code_from("ltod") != code_from("lld"):
        sys.exit("the objects in ltod/ differ from those in lld/")
    return True


def change_one(generator, modules, arguments):
    """Tries changes until one gives a valid link."""
    while True:
        module = generator.choice(modules)
        text = mutate(generator, module.text)
        if module.assemble(text) and check(arguments):
            module.text = text
            return
        module.assemble(module.text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--changes", type=int, default=100)
    parser.add_argument("--level", default="2", help="of optimization in the link")
    parser.add_argument("--emulation", default="elf_x86_64", help="as for ld -m")
    parser.add_argument("files", nargs="+", help="compiled with -fPIC")
    options = parser.parse_args()
    generator = random.Random(options.seed)
    modules = [Module(path) for path in options.files]
    arguments = ["-m", options.emulation, f"-plugin-opt=O{options.level}"]
    arguments += [module.object for module in modules]
    if not check(arguments):
        sys.exit("lld cannot link the files")
    for _ in range(options.changes):
        change_one(generator, modules, arguments)


if __name__ == "__main__":
    main()
