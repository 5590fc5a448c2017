"""A random program of several files, and random edits to it.

A function calls only functions of earlier files, and earlier statics of its own,
so every program ends. Functions are small enough to be imported.
"""

from dataclasses import dataclass, field

from statements import busy_statement

HEADER = """\
#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);
typedef unsigned lanes __attribute__((vector_size(16)));
struct pair { unsigned first, second; };
static inline unsigned mix(struct pair p) {
  return p.first * 31 + p.second;
}
"""

SHAPES = """\
struct Shape {
  virtual unsigned area(unsigned x) const = 0;
};
template <unsigned N> unsigned scale(unsigned x) {
  return x * N + 1;
}
"""


@dataclass
class Function:
    name: str
    is_static: bool
    statements: list
    blank_lines: int = 0

    def text(self):
        storage = "static __attribute__((noinline)) " if self.is_static else ""
        body = "".join(f"  {line}\n" for line in self.statements)
        head = f"{storage}unsigned {self.name}(unsigned x) {{\n"
        return "\n" * self.blank_lines + head + body + "  return x;\n}\n"


@dataclass
class File:
    name: str
    definitions: list = field(default_factory=list)
    functions: list = field(default_factory=list)

    def public(self):
        return [f for f in self.functions if not f.is_static]


class Program:
    def __init__(self, random, is_cxx, file_count):
        self.random, self.is_cxx = random, is_cxx
        self.serial = 0
        self.files = []
        self.order = ["main"]
        for _ in range(file_count):
            self.add_file()

    def fresh(self, stem):
        self.serial += 1
        return f"{stem}{self.serial}"

    def number(self):
        return self.random.randrange(2, 1000)

    def pick(self):
        file = self.random.choice(self.files)
        return file, self.random.choice(file.functions)

    def insert(self, function, statement):
        at = self.random.randrange(len(function.statements) + 1)
        function.statements.insert(at, statement)

    def statement(self, file, function):
        earlier = self.files[: self.files.index(file)]
        before = file.functions[: file.functions.index(function)]
        callees = [f for other in earlier for f in other.public()] + before
        choices = [
            f"x = x * {self.number()} + {file.name}_value;",
            f"{{ struct pair p = {{x, {self.number()}}}; x = mix(p); }}",
            f'printf("{self.fresh("text")} %u\\n", x);',
            f"x += {file.name}_calls++;",
        ]
        values = dict(n=self.number(), m=self.number(), id=self.fresh("v"))
        busy = busy_statement(self.random, self.is_cxx, file=file.name, **values)
        choices += [busy] * 4
        if callees:
            choices += [f"x ^= {self.random.choice(callees).name}(x + 1);"] * 3
        if self.is_cxx:
            choices.append(f"x = scale<{self.random.randrange(2, 5)}>(x);")
        return self.random.choice(choices)

    def add_function(self, file, is_static):
        function = Function(self.fresh("f"), is_static, [])
        file.functions.append(function)
        for _ in range(3):
            self.insert(function, self.statement(file, function))

    def add_file(self):
        file = File(self.fresh("part"))
        file.definitions.append(f"unsigned {file.name}_value = {self.number()};")
        file.definitions.append(f"static unsigned {file.name}_calls;")
        file.definitions.append(f"static unsigned {file.name}_cells[64];")
        self.files.append(file)
        self.order.insert(self.random.randrange(len(self.order) + 1), file.name)
        for is_static in (True, False, True, False):
            self.add_function(file, is_static)

    def remove_file(self):
        # No file calls into the last one.
        if len(self.files) > 2:
            self.order.remove(self.files.pop().name)

    def reorder_files(self):
        self.random.shuffle(self.order)

    def change_body(self):
        file, function = self.pick()
        at = self.random.randrange(len(function.statements))
        function.statements[at] = self.statement(file, function)

    def add_string(self):
        self.insert(self.pick()[1], f'printf("{self.fresh("new")} %u\\n", x);')

    def add_static(self):
        name = self.fresh("state")
        statement = f"{{ static unsigned {name} = 3; x += {name} *= 5; }}"
        self.insert(self.pick()[1], statement)

    def write_global(self):
        file, function = self.pick()
        self.insert(function, f"{file.name}_value += x;")

    def insert_lines(self):
        # The larger counts push lines past the limits of one and two bytes.
        self.pick()[1].blank_lines += self.random.choice([1, 3, 300, 70000])

    def join_lines(self):
        statements = self.pick()[1].statements
        statements[:2] = [" ".join(statements[:2])]

    def add_class(self):
        file, function = self.pick()
        name = self.fresh("Kind")
        if self.is_cxx:
            file.definitions.append(
                f"struct {name} : Shape {{\n"
                f"  unsigned area(unsigned x) const override {{ return x + 7; }}\n}};"
            )
            use = f"{name} kind; Shape *volatile shape = &kind; x = shape->area(x);"
        else:
            file.definitions.append(f"struct {name} {{ unsigned a, b; }};")
            use = f"volatile struct {name} kind = {{x, 7}}; x = kind.a + kind.b;"
        self.insert(function, f"{{ {use} }}")

    EDITS = [
        *(change_body, add_string, add_static, write_global, add_class),
        *(insert_lines, join_lines, add_file, remove_file, reorder_files),
    ]

    def declarations(self, text):
        public = [f.name for file in self.files for f in file.public()]
        return "".join(
            f"unsigned {name}(unsigned);\n" for name in public if f" {name}(" in text
        )

    def sources(self):
        """Maps the name of each source file to its text."""
        public = [f.name for file in self.files for f in file.public()]
        calls = "".join(f'  printf("%u\\n", {name}(argc));\n' for name in public)
        bodies = {"main": f"int main(int argc, char **argv) {{\n{calls}}}\n"}
        for file in self.files:
            bodies[file.name] = "\n".join(
                [*file.definitions, *(f.text() for f in file.functions)]
            )
        suffix = ".cpp" if self.is_cxx else ".c"
        texts = {
            name + suffix: f'#include "common.h"\n{self.declarations(body)}{body}'
            for name, body in bodies.items()
        }
        return {"common.h": HEADER + (SHAPES if self.is_cxx else ""), **texts}
