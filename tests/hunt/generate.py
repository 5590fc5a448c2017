"""Makes small programs that give a link much to import, promote and optimize.

They are compiled and never run. Each statement has a line of its own, and each
function is declared before any is defined, so that most edits still compile.
"""

import random
import subprocess

Files = dict[str, str]

HEADER = """\
#ifdef __cplusplus
extern "C" {
#endif
int printf(const char *, ...);
void *malloc(__SIZE_TYPE__);
void *memcpy(void *, const void *, __SIZE_TYPE__);
__SIZE_TYPE__ strlen(const char *);
int strcmp(const char *, const char *);
double sqrt(double);
int outside(int, void *);
%s
#ifdef __cplusplus
}
#endif
struct point { int x; int y; };
static inline int clip(int x, int top) {
  x = x < 0 ? -x : x;
  return x > top ? top : x;
}
static inline int length(struct point p) {
  p.x *= 3;
  return clip(p.x, 90) + p.y;
}
#ifdef __cplusplus
struct Shape {
  virtual int area(int scale) const { return scale + 4; }
  virtual ~Shape() {}
};
struct Guard {
  int *count;
  ~Guard() { outside(*count, count); }
};
template <int N, typename T> inline T fold(T x) {
  for (int i = 0; i < N; i++)
    x = x * 3 + i;
  return x;
}
#endif
"""
WORDS = ("left", "right", "%d\\n", "%s\\n", "ready\\n", "a", "a longer line of text")
NOUNS = ("count", "total", "limit", "state", "mark", "level")


class Source:
    """One file. The same static names turn up in all of them."""

    def __init__(self, rng: random.Random, publics: list[str], is_cxx: bool):
        self.rng, self.publics, self.is_cxx = rng, publics, is_cxx
        self.numbers = rng.sample(NOUNS, 2)
        self.records = rng.sample(("near", "far", "low", "high"), 2)
        self.helpers = rng.sample(("step", "scan", "pick", "blend"), 2)

    def word(self) -> str:
        return f'"{self.rng.choice(WORDS)}"'

    def variable(self) -> str:
        record = self.rng.choice(self.records)
        fields = [f"{record}.first", f"{record}.last"]
        return self.rng.choice([*self.numbers, *fields, *fields, "shared"])

    def value(self, depth: int = 2) -> str:
        pick, number = self.rng.choice, str(self.rng.randrange(1, 40))
        if not depth or self.rng.random() < 0.3:
            return pick(("x", "x", number, self.variable()))
        a, b = self.value(depth - 1), self.value(depth - 1)
        return pick(
            (
                f"({a} {pick('+-*&|^')} {b})",
                f"({a} {pick('+-*&|^')} {b})",
                f"({a} > {number} ? {b} : x)",
                f"{pick(self.publics)}({a})",
                f"{pick(self.publics + self.helpers)}({a})",
                f"clip({a}, {number})",
                f"table[{a} & 7]",
                f"(int)strlen(names[{a} & 1])",
                f"(int)sqrt({a})",
                f"(int)((long)&buffer[{number}] - {a})",
                f"fold<{self.rng.randrange(2, 5)}>({a})"
                if self.is_cxx
                else f"{a} / {number}",
            )
        )

    def statement(self) -> list[str]:
        pick, a, b = self.rng.choice, self.value(), self.value(1)
        cases = [f"  case {i}: x = {pick((a, str(i * 7)))}; break;" for i in range(4)]
        choices = [
            [f"{self.variable()} = {a};", f"{self.variable()} += {b};"],
            [f"{self.variable()} = x;", f"{self.variable()} = {b};"],
            [f"x += {a};"],
            [f"if ({a} < {b})", f"  x = outside(x, (void *){self.word()});"],
            [f"printf({self.word()}, {pick((a, self.word()))});"],
            [
                f"for (int i = 0; i < {pick(('x', '4', '64'))}; i++) {{",
                f"  buffer[i] += {pick(('i', 'x', b))};",
                f"  x ^= {b};",
                "}",
            ],
            [f"switch ({b}) {{", *cases, "}"],
            [f"__builtin_assume(x > {self.rng.randrange(9)});"],
            [f"{{ struct point p = {{{a}, {b}}}; x = length(p); }}"],
            [f"{{ char copy[16]; memcpy(copy, {self.word()}, 2); outside(x, copy); }}"],
            [f"x = handlers[x & 1]({b});"],
            [f"x += !strcmp(names[x & 1], {self.word()});"],
        ]
        if self.is_cxx:
            choices += [
                [f"{{ Guard guard{{&x}}; x = {a}; }}"],
                [
                    f"try {{ x = outside({b}, 0); }} "
                    "catch (int caught) { x = caught; }"
                ],
                [f"x = shape->area({b});"],
                [f"x = [&](int y) {{ return y + {a}; }}({b});"],
            ]
        return pick(choices)

    def function(self, head: str) -> str:
        count = self.rng.choice((0, 0, 1, 1, 2, 4))
        body = [line for _ in range(count) for line in self.statement()]
        lines = [*body, f"return {self.value() if count else self.variable()};"]
        kept = "__attribute__((noinline)) " if count and self.rng.random() < 0.4 else ""
        return f"{kept}{head}(int x) {{\n" + "".join(f"  {s}\n" for s in lines) + "}\n"

    def text(self, own: list[str]) -> str:
        first, second = self.helpers
        parts = ['#include "common.h"\n']
        parts += [f"static int {name}(int);\n" for name in self.helpers]
        parts += [
            f"static int {name} = {self.rng.randrange(3)};\n" for name in self.numbers
        ]
        parts += [
            f"static struct {{ int first, last; }} {name} = {{{index + 1}, 5}};\n"
            for index, name in enumerate(self.records)
        ]
        parts += [
            "static const int table[8] = "
            f"{{{', '.join(self.rng.choices('12345', k=8))}}};\n",
            f"static const char *const names[] = {{{self.word()}, {self.word()}}};\n",
            f"static int (*const handlers[])(int) = {{{first}, {second}}};\n",
            "static int buffer[64];\n",
        ]
        if self.is_cxx:
            parts += [
                "namespace {\nstruct Square : Shape {\n"
                "  int area(int x) const override { return x * x; }\n};\n}\n",
                "static Shape *shape = shared ? new Square : new Shape;\n",
            ]
        parts += [self.function(f"static int {name}") for name in self.helpers]
        parts += [self.function(f"int {name}") for name in own]
        return "".join(parts)


def own_program(rng: random.Random) -> Files:
    count = rng.randrange(2, 5)
    owned = [
        [f"{name}_{i}" for name in ("get", "set", "run", "test")] for i in range(count)
    ]
    publics = [name for names in owned for name in names]
    declarations = [f"int {name}(int);" for name in publics] + ["extern int shared;"]
    files = {"common.h": HEADER % "\n".join(declarations)}
    has_cxx = rng.random() < 0.4
    for index, own in enumerate(owned):
        is_cxx = has_cxx and rng.random() < 0.7
        name = f"part{index}.{'cpp' if is_cxx else 'c'}"
        files[name] = Source(rng, publics, is_cxx).text(own)
    calls = "".join(f"  x = outside({name}(x), 0);\n" for name in publics)
    main = f"int main(int x) {{\n{calls}  return x;\n}}\n"
    files["main.c"] = f'#include "common.h"\nint shared = 2;\n{main}'
    return files


def csmith_program(rng: random.Random, folder: str) -> Files:
    files = {}
    for index in range(2):
        command = [
            "csmith",
            "--seed",
            str(rng.randrange(1 << 30)),
            "--max-funcs",
            "3",
            "--max-block-depth",
            "2",
            "--max-array-dim",
            "2",
            "--concise",
            "--no-checksum",
            "--nomain",
        ]
        text = subprocess.check_output(command, cwd=folder, text=True)
        files[f"random{index}.c"] = text + (
            f"long next_{1 - index}(void);\nlong entry_{index}(void) {{\n"
            f"  func_1();\n  return next_{1 - index}();\n}}\n"
            f"long next_{index}(void) {{\n  static long calls;\n"
            "  func_1();\n  return ++calls;\n}\n"
        )
    files["main.c"] = (
        "long entry_0(void), entry_1(void);\n"
        "int main(void) {\n  return entry_0() + entry_1();\n}\n"
    )
    return files


def sample_profile(rng: random.Random, functions: list[str]) -> str:
    lines = []
    for name in rng.sample(functions, min(len(functions), 40)):
        lines.append(f"{name}:{rng.choice((10, 9000, 500000))}:{rng.randrange(900)}")
        for offset in range(1, 9):
            count, callee = rng.choice((0, 5, 80000)), rng.choice(functions)
            if rng.random() < 0.2:
                lines += [f" {offset}: {callee}:{count}", f"  1: {count}"]
            else:
                lines.append(f" {offset}: {count} {callee}:{count}")
    return "\n".join(lines) + "\n"
