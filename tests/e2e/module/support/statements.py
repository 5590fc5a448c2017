"""Statements that keep the optimizer and the code generator busy.

Each changes the unsigned `x` in a defined way. $n and $m are random numbers, $id
is a fresh name and $file is the name of the file.
"""

from string import Template

COMMON = [
    # Loops that are vectorized, unrolled or turned into library calls.
    "for (unsigned i = 0; i < (x & 63); i++) ${file}_cells[i] += i * $n;",
    "for (unsigned i = 0; i < 64; i++) x += ${file}_cells[i] ^ $n;",
    "for (unsigned i = x & 31; i < 64; i++) ${file}_cells[i] = 0;",
    "{ unsigned $id = x; for (x = $n; $id; $id &= $id - 1) x++; }",
    # Tables that passes make, and tables that they read.
    "switch (x & 7) { case 0: x = $n; break; case 1: x = $m; break;"
    " case 2: x = 5; break; case 3: x = 77; break; default: x = 9; }",
    "switch (x % 6) { case 0: x *= $n; case 1: x ^= $m; break; case 2: x >>= 1;"
    " case 3: x += ${file}_value; break; case 4: x = ~x; }",
    "{ static const unsigned $id[] = {$n, $m, 3, 4}; x += $id[x & 3] + $id[1]; }",
    '{ char $id[32]; __builtin_strcpy($id, x & 1 ? "$n" : "a$m"); x += $id[1]; }',
    'x += __builtin_memcmp(${file}_cells, "$n $m abcdefgh", 12) > 0;',
    'printf("$id\\n");',
    # Constant pools and wide types.
    "x += (unsigned)__builtin_fabs((x & 255) * 0.25 - $n);",
    "x += (unsigned)((x & 255) * $n.5L);",
    "x ^= (unsigned)((((unsigned __int128)x << 70) + $m) / $n);",
    "{ lanes $id = {x, $n, x, 1}; $id *= $id + $m; x = $id[0] ^ $id[3]; }",
    # Kinds of storage and of frames.
    "{ static __thread unsigned $id = $n; x += $id++; }",
    "x += __atomic_fetch_add(&${file}_value, $n, __ATOMIC_ACQ_REL);",
    "{ volatile char $id[(x & 15) + 1]; $id[0] = x & 63; x += $id[0]; }",
    "{ volatile unsigned $id __attribute__((aligned(64))) = x; x += $id; }",
    '__asm__("" : "+r"(x));',
]

CXX = [
    "try { if (x & 1) throw x; x += $n; } catch (unsigned e) { x = e * $m; }",
    "{ struct $id { unsigned &r; ~$id() { r += $n; } } g{x}; printf(\"%u\\n\", x); }",
    "x = [&](auto y) { return x * y + $m; }(${n}u);",
    "{ static unsigned $id = x + $n; x ^= $id; }",
    "{ unsigned *$id = new unsigned[4]{x, $n}; x += $id[x & 3]; delete[] $id; }",
]


def busy_statement(random, is_cxx, **values):
    return Template(random.choice(COMMON + CXX * is_cxx)).substitute(values)
