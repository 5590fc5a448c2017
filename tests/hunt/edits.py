"""Edits of C and C++ text. One that does not compile is simply dropped."""

import random
import re
from collections.abc import Callable

STRING = r'(?<!include )(?<!extern )"(?:[^"\\\n]|\\.)+"'
STATEMENT = r"(?m)^[ \t]+[^\s#/*{}][^\n]*[;}]\n"
FUNCTION = r"(?m)^[A-Za-z_][^\n;=#]*\)\s*\{\n(?:[^\n]*\n){0,200}?\}\n"
STATIC = r"(?m)^static [^\n(=]*?(?:\}\s*)?(\w+)\s*[(=;\[]"
DECLARATION = r"(?m)^static [^\n]*;\n"
ATTRIBUTES = (
    "noinline",
    "always_inline",
    "cold",
    "hot",
    "minsize",
    "flatten",
    "used",
    "weak",
    "const",
    "pure",
    "nothrow",
    "aligned(32)",
    'section(".text.own")',
    "noinline, optnone",
    'visibility("hidden")',
    'target("avx2")',
    'target("arch=znver3")',
    "no_stack_protector",
    "min_vector_width(512)",
    "constructor",
)
Match = re.Match[str]


def some(rng: random.Random, pattern: str, text: str, count: int = 1) -> list[Match]:
    """Matches that lie near each other, in order."""
    found = list(re.finditer(pattern, text))
    start = rng.randrange(max(len(found) - count + 1, 1))
    near = found[start:start + count + rng.choice((0, 0, 2))]
    return (
        sorted(rng.sample(near, count), key=lambda m: m.start())
        if len(near) >= count
        else []
    )


def change(
    rng: random.Random, pattern: str, text: str, new: Callable[[str], str]
) -> str:
    for match in some(rng, pattern, text):
        return text[:match.start()] + new(match[0]) + text[match.end():]
    return text


def swap(rng: random.Random, pattern: str, text: str) -> str:
    if not (pair := some(rng, pattern, text, 2)):
        return text
    a, b = pair
    return text[:a.start()] + b[0] + text[a.end():b.start()] + a[0] + text[b.end():]


def change_number(rng: random.Random, text: str) -> str:
    return change(
        rng, r"(?<=[ (])\d+\b", text, lambda old: str(int(old) ^ rng.randint(1, 9))
    )


def change_operator(rng: random.Random, text: str) -> str:
    return change(rng, r" [-+*&|^] ", text, lambda _: f" {rng.choice('+-*&|^')} ")


def change_string(rng: random.Random, text: str) -> str:
    others: list[str] = re.findall(STRING, text) + [f'"new {rng.randrange(9)}"']
    return change(rng, STRING, text, lambda _: rng.choice(others))


def swap_strings(rng: random.Random, text: str) -> str:
    return swap(rng, STRING, text)


def swap_statements(rng: random.Random, text: str) -> str:
    return swap(rng, STATEMENT, text)


def repeat_statement(rng: random.Random, text: str) -> str:
    return change(rng, STATEMENT, text, lambda old: old + old)


def drop_statement(rng: random.Random, text: str) -> str:
    return change(rng, STATEMENT, text, lambda old: old if "return" in old else "")


def swap_functions(rng: random.Random, text: str) -> str:
    return swap(rng, FUNCTION, text)


def swap_declarations(rng: random.Random, text: str) -> str:
    return swap(rng, DECLARATION, text)


def copy_function(rng: random.Random, text: str) -> str:
    def with_copy(old: str) -> str:
        name = rf"\1_{rng.randrange(999)}\2"
        copy = re.sub(r"(\w+)\s*(\([^()]*\)\s*\{\n)", name, old, count=1)
        return f"{old}__attribute__((used)) {copy}"

    return change(rng, FUNCTION, text, with_copy)


def add_static(rng: random.Random, text: str) -> str:
    number = rng.randrange(999)
    declarator = f"__attribute__((used)) static const char *added_{number}"
    line = f'{declarator} = "text {number % 3}";\n'
    return change(rng, FUNCTION, text, lambda old: line + old)


def rename_static(rng: random.Random, text: str) -> str:
    for match in some(rng, STATIC, text):
        return re.sub(rf"\b{match[1]}\b", rng.choice("amz") + match[1], text)
    return text


def swap_statics(rng: random.Random, text: str) -> str:
    """Swaps two names: everywhere, or only from some place on."""
    if not (pair := some(rng, STATIC, text, 2)):
        return text
    other = {pair[0][1]: pair[1][1], pair[1][1]: pair[0][1]}
    start = rng.choice((0, rng.randint(pair[1].end(), len(text))))
    return text[:start] + re.sub(r"\w+", lambda m: other.get(m[0], m[0]), text[start:])


def change_attribute(rng: random.Random, text: str) -> str:
    def changed(old: str) -> str:
        bare = re.sub(r"^__attribute__\(\(.*?\)\) ", "", old)
        return (
            f"__attribute__(({rng.choice(ATTRIBUTES)})) {bare}" if bare == old else bare
        )

    return change(rng, FUNCTION, text, changed)


def move_lines(rng: random.Random, text: str) -> str:
    gap = rng.choice(("\n", "// A remark.\n", "\n" * 300, "  "))
    return change(rng, rng.choice((STATEMENT, FUNCTION)), text, lambda old: gap + old)


def join_lines(rng: random.Random, text: str) -> str:
    return change(rng, STATEMENT, text, lambda old: old.rstrip())


EDITS = (
    change_number,
    change_operator,
    change_string,
    swap_strings,
    swap_statements,
    swap_statements,
    repeat_statement,
    drop_statement,
    swap_functions,
    swap_declarations,
    copy_function,
    add_static,
    rename_static,
    swap_statics,
    change_attribute,
    change_attribute,
    move_lines,
    move_lines,
    join_lines,
)
