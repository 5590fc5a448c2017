"""The benchmark programs: how each is fetched, compiled and linked.

A program's own build system compiles it. The links are spelled out here, so
that every linker is given the same command.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import debian
from tools import AR, CC, CORES, CXX, run

VARIANTS = {
    "thin": ("-O2", "-flto=thin"),
    "thin-g": ("-O2", "-flto=thin", "-g"),
    "full": ("-O2", "-flto"),
    "full-g": ("-O2", "-flto", "-g"),
}


def compile_flags(variant: str) -> list[str]:
    return [*VARIANTS[variant], "-ffile-compilation-dir=."]


@dataclass(frozen=True)
class Link:
    output: str
    inputs: tuple[str, ...]  # Glob patterns.
    flags: tuple[str, ...] = ()
    driver: str = CC

    def files(self, tree: Path) -> list[str]:
        return [
            str(path.relative_to(tree))
            for pattern in self.inputs
            for path in sorted(tree.glob(pattern))
        ]


class Program:
    name: str
    package: str
    links: tuple[Link, ...]  # The first is the one that is relinked.
    sources: tuple[str, ...]  # Glob patterns of the files that are edited.
    has_dead_code = True

    def unpack(self, downloads: Path, tree: Path) -> list[Path]:
        """Creates the source tree and returns the patches that apply to it."""
        return debian.unpack(self.package, downloads, tree)

    def compile(self, tree: Path, variant: str) -> None:
        """Brings the inputs of all links up to date."""
        raise NotImplementedError


class Lua(Program):
    name = "lua"
    package = "lua5.4"
    links = (Link("lua", ("src/lua.o", "src/liblua.a"), ("-Wl,-E", "-lm", "-ldl")),)
    sources = ("src/*.c",)

    def unpack(self, downloads: Path, tree: Path) -> list[Path]:
        patches = super().unpack(downloads, tree)
        # One patch moves the build to libtool, which would link for itself.
        (tree / "src/upstream.mk").write_bytes((tree / "src/Makefile").read_bytes())
        return patches

    def compile(self, tree: Path, variant: str) -> None:
        flags = [*compile_flags(variant), "-DLUA_USE_LINUX", "-DLUA_COMPAT_5_3"]
        (tree / "src/lua5.4-deb-multiarch.h").write_text(
            '#define DEB_HOST_MULTIARCH "x86_64-linux-gnu"\n'
        )
        run(
            ["make", f"-j{CORES}", "-f", "upstream.mk", "lua.o", "liblua.a"]
            + [f"CC={CC}", f"CFLAGS={' '.join(flags)}", f"AR={AR} rc", "RANLIB=true"],
            tree / "src",
        )


GIT_LIBRARIES = ("common-main.o", "libgit.a", "xdiff/lib.a", "reftable/libreftable.a")


def git_link(output: str, *objects: str) -> Link:
    return Link(output, objects + GIT_LIBRARIES, ("-lz", "-lpthread", "-lrt"))


class Git(Program):
    name = "git"
    package = "git"
    links = (
        git_link("git", "git.o", "builtin/*.o"),
        git_link("git-daemon", "daemon.o"),
        git_link("git-http-backend", "http-backend.o"),
        git_link("git-imap-send", "imap-send.o"),
        git_link("git-sh-i18n--envsubst", "sh-i18n--envsubst.o"),
        git_link("git-shell", "shell.o"),
        git_link("scalar", "scalar.o"),
    )
    sources = ("*.c", "builtin/*.c", "refs/*.c", "xdiff/*.c")

    @staticmethod
    def make(variant: str) -> list[str]:
        left_out = ("CURL", "EXPAT", "GETTEXT", "TCLTK", "OPENSSL", "PERL", "PYTHON")
        flags = " ".join(compile_flags(variant))
        tools = [f"CC={CC}", f"AR={AR}", f"CFLAGS={flags}"]
        return ["make", f"-j{CORES}", *tools, *(f"NO_{part}=1" for part in left_out)]

    def compile(self, tree: Path, variant: str) -> None:
        builtins = [f"builtin/{path.stem}.o" for path in tree.glob("builtin/*.c")]
        targets = ["git.o", "scalar.o", "program-objs", *builtins, *GIT_LIBRARIES]
        run(self.make(variant) + targets, tree)


class CMakeLibrary(Program):
    """A shared library that CMake compiles, with its link step switched off."""

    target: str
    options: tuple[str, ...]

    def compile(self, tree: Path, variant: str) -> None:
        if not (tree / "out").exists():
            settings = ["-DBUILD_SHARED_LIBS=ON", *self.options]
            for language, compiler in (("C", CC), ("CXX", CXX)):
                settings += [
                    f"-DCMAKE_{language}_COMPILER={compiler}",
                    f"-DCMAKE_{language}_LINKER_LAUNCHER=true",
                    f"-DCMAKE_{language}_FLAGS_RELEASE=-DNDEBUG "
                    + " ".join(compile_flags(variant)),
                ]
            release = "-DCMAKE_BUILD_TYPE=Release"
            run(["cmake", "-GNinja", "-Bout", release, *settings], tree)
        run(["ninja", "-Cout", f"-j{CORES}", self.target], tree)


class Curl(CMakeLibrary):
    name = "curl"
    package = "curl"
    target = "libcurl"
    options = (
        "-DCURL_USE_OPENSSL=ON",
        "-DCURL_USE_LIBSSH2=OFF",
        "-DCURL_USE_LIBPSL=OFF",
        "-DCURL_DISABLE_LDAP=ON",
        "-DUSE_LIBIDN2=OFF",
        "-DBUILD_TESTING=OFF",
    )
    links = (
        Link(
            "libcurl.so",
            ("out/lib/CMakeFiles/libcurl*.dir/**/*.o",),
            ("-shared", "-lssl", "-lcrypto", "-lz"),
        ),
    )
    sources = ("lib/**/*.c",)


class Protobuf(CMakeLibrary):
    name = "protobuf"
    package = "protobuf"
    target = "libprotobuf"
    options = ("-Dprotobuf_BUILD_TESTS=OFF", "-Dprotobuf_BUILD_PROTOC_BINARIES=OFF")
    links = (
        Link(
            "libprotobuf.so",
            ("out/CMakeFiles/libprotobuf.dir/**/*.o",),
            ("-shared", "-lz"),
            CXX,
        ),
    )
    sources = tuple(
        f"src/google/protobuf/{folder}*.cc"
        for folder in ("", "io/", "stubs/", "util/**/")
    )


class Qemu(Program):
    """The AArch64 system emulator, with no optional features."""

    name = "qemu"
    package = "qemu"
    target = "qemu-system-aarch64"
    links = (
        Link(
            target,
            # libcommon has the objects of libmigration too.
            (f"out/{target}.p/*.o", "out/lib[!m]*.fa.p/*.o", "out/util.a"),
            ("-lglib-2.0", "-lpixman-1", "-lfdt", "-lz", "-lm", "-lutil"),
        ),
    )
    sources = ("block/*.c", "hw/*/*.c", "softmmu/*.c", "target/arm/*.c", "util/*.c")
    replayed_updates = 3

    def unpack(self, downloads: Path, tree: Path) -> list[Path]:
        patches = super().unpack(downloads, tree)
        updates = [patch for patch in patches if re.fullmatch(r"v[\d.]+", patch.stem)]
        replayed = updates[-self.replayed_updates:]
        for patch in patches:
            # Every file includes the version.
            parts = re.split(rb"(?m)^(?=diff --git )", patch.read_bytes())
            kept = (part for part in parts if b" a/VERSION " not in part[:30])
            patch.write_bytes(b"".join(kept))
            if patch not in replayed:
                debian.apply(patch, tree)
        return replayed

    def compile(self, tree: Path, variant: str) -> None:
        out = tree / "out"
        if not out.exists():
            out.mkdir()
            left_out = ("werror", "install-blobs", "debug-info", "docs")
            run(
                ["../configure", f"--cc={CC}", "--cxx=false", "--enable-fdt=system"]
                + ["--target-list=aarch64-softmmu", "--without-default-features"]
                + ["--with-git-submodules=ignore", "--extra-ldflags=-fuse-ld=lld"]
                + [f"--extra-cflags={' '.join(compile_flags(variant))}"]
                + [f"--disable-{part}" for part in left_out],
                out,
            )
        inputs = run(["ninja", "-t", "inputs", self.target], out).split()
        objects = [name for name in inputs if name.endswith(".o")]
        run(["ninja", f"-j{CORES}", *objects], out)
        members = [name for name in objects if ".a.p/" in name]
        run([AR, "rc", "util.a", *members], out)


SMALL = (Lua(), Git(), Curl(), Protobuf())
PROGRAMS = {program.name: program for program in (*SMALL, Qemu())}
