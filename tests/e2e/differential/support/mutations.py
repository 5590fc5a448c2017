"""Small random changes to a module's text, of the kinds that a key could miss.

Most leave every instruction alone and change what surrounds a function. A
change may make the module invalid, or its behaviour undefined.
"""

import re

GLOBAL = r"^@(?!llvm\.)\S+ = "
FUNCTION = r"^(?:define|declare) (?!.*@llvm\.)"
LINKAGES = "|internal |private |weak |weak_odr |linkonce_odr |available_externally "
VISIBILITIES = "|dso_local |hidden |protected "
PREFIX = rf"(?:(?:{LINKAGES[1:]}|external |extern_weak |{VISIBILITIES[1:]})*)"
FUNCTION_ATTRIBUTES = (
    "nounwind|noreturn|cold|hot|noinline|minsize optsize|optsize|nobuiltin|noredzone"
    "|nonlazybind|returns_twice|willreturn|speculatable|convergent|nocf_check|sspreq"
    "|nomerge|noduplicate|nocallback nosync|null_pointer_is_valid|noimplicitfloat"
    '|alignstack=64|"no-builtins"|"stackrealign"|"frame-pointer"="all"|"no-jump-tables"'
    '="true"|"target-cpu"="skylake-avx512"|"probe-stack"="inline-asm"|"dontcall-warn"'
)
NAMES = (
    "abs|strlen|memcmp|bcmp|puts|putchar|fwrite|malloc|calloc|free|sqrt|memset|stpcpy"
    "|stderr|main|__stack_chk_guard|__start_a.b|a.1|a.llvm.7|_Znwm|_Z1a"
)
MODULE_FLAGS = (
    '"RtLibUseGOT", i32 1|"cf-protection-branch", i32 1|"SemanticInterposition", i32 1'
    '|"override-stack-alignment", i32 32|"Code Model", i32 3|"SkipRaxSetup", i32 1'
    '|"direct-access-external-data", i32 1|"stack-protector-guard", !"global"'
    '|"PIE Level", i32 2|"MaxTLSAlign", i32 32'
)

# The group of each pattern gives way to one of the choices.
REPLACEMENTS = [
    (rf"{GLOBAL}(?!extern)({PREFIX})", LINKAGES + VISIBILITIES),
    (rf"^define ({PREFIX})", LINKAGES + VISIBILITIES),
    (rf"^declare ({PREFIX})(?!.*@llvm\.)", "extern_weak " + VISIBILITIES),
    (rf"{GLOBAL}(external )", "extern_weak |external dso_local "),
    (rf"{GLOBAL}.*?\b(global|constant) ", "global|constant"),
    (rf"{GLOBAL}.*?()\b(?:global|constant) ", "externally_initialized "),
    (rf"{GLOBAL}.*?\b((?:local_)?unnamed_addr |(?=global ))", "|unnamed_addr "),
    (rf"{GLOBAL}.*\b(thread_local)", "thread_local(initialexec)|"),
    (rf"{GLOBAL}.*, align (\d+)", "1|4|16|64"),
    (rf"{GLOBAL}.*(), align", ', section ".own"|, code_model "large"'),
    (rf"{GLOBAL}.*?\bi\d+ (-?\d+)", "0|1|2|100"),
    (rf'{GLOBAL}.* c"([^\\"])', r"a|%|\00|\0A"),
    (rf"{FUNCTION}.*?\b(noundef|nonnull|noalias|readonly|signext)", ""),
    (rf"{FUNCTION}.*?\(ptr()", " nonnull| readnone| align 32| dereferenceable(64)"),
    (r"^attributes .*\{ ()", FUNCTION_ATTRIBUTES.replace("|", " |") + " "),
    (r"^attributes .*()\}", "memory(none) |memory(read) |memory(argmem: readwrite) "),
    (r"\b(nounwind|noreturn|noinline|willreturn|mustprogress|uwtable|norecurse) ", ""),
    (r"\b(nsw|nuw|inbounds|exact|volatile|tail|disjoint|nneg|sideeffect) ", ""),
    (r"= f(?:add|sub|mul|div|cmp) ()", "fast |nnan |reassoc nsz |contract "),
    (r"^  .*, align (\d+)", "1|2|16"),
    (r"^  .*\bicmp (\w+)", "eq|ne|ult|slt"),
    (r"^  .*\bi\d+ (?:%\S+ )?(-?\d+)", "0|1|-1|8"),
    (r"^%\S+ = type .*?\b(i\d+|ptr)", "i8|i64|double"),
    (r"^!\d+ = !\{.*\bi\d+ (\d+)", "0|1|4|2000"),
    (r"\b(?:line|column): (\d+)", "0|3|4|300"),
    (r"\bsize: (\d+)", "8|64|128"),
    (r"\bDW_ATE_(signed|unsigned)\b", "signed|unsigned"),
    (r'\bname: "(\w)', "a|b"),
    (r'\bchecksum: "(\w)', "0|f"),
]


def matches(pattern, text):
    return list(re.finditer(pattern, text, re.MULTILINE))


def pick(random, pattern, text):
    """Returns one match. With none, random.choice raises IndexError."""
    return random.choice(matches(pattern, text))


def pick_global(random, text):
    return pick(random, r"(@(?!llvm\.)[\w.]+)(?: = |\()", text)[1]


def splice(text, match, replacement):
    start, end = match.span(1)
    return text[:start] + replacement + text[end:]


def one_of(random, choices):
    return random.choice(choices.split("|"))


def replace(random, text):
    """Changes all places alike, since few of them matter, or a single one."""
    pattern, choices = random.choice(REPLACEMENTS)
    replacement = one_of(random, choices)
    places = matches(pattern, text)
    for place in reversed(places if random.randrange(4) else [random.choice(places)]):
        text = splice(text, place, replacement)
    return text


def rename(random, text):
    name = re.escape(pick_global(random, text))
    return re.sub(rf"{name}(?![\w.])", "@" + one_of(random, NAMES), text)


def rename_type(random, text):
    name = re.escape(pick(random, r"^(%\S+) = type", text)[1])
    return re.sub(rf"{name}(?![\w.])", one_of(random, "%struct.pair|%a|%a.1"), text)


def move_global(random, text):
    found = pick(random, r"^((?:@|declare ).*\n)", text)
    return splice(text, found, "") + found[1]


def insert_lines(random, text):
    first = int(pick(random, r"\bline: ([1-9]\d*)", text)[1])

    def moved(line):
        return str(int(line[0]) + 300) if int(line[0]) >= first else line[0]

    return re.sub(r"(?<=[lL]ine: )\d+", moved, text)


def use_elsewhere(random, text):
    return f"{text}@user{len(text)} = global ptr {pick_global(random, text)}\n"


def take_library_name(random, text):
    name = one_of(random, NAMES)
    return f"{text}@{name} = global ptr @{name}\n"


def exchange_operand(random, text):
    """Makes a reference lead to another global, attribute group or node."""
    pattern = random.choice([r"ptr (@[\w.]+)", r"\) (#\d+)", r"!tbaa (!\d+)"])
    return splice(text, pick(random, pattern, text), pick(random, pattern, text)[1])


def drop_body(random, text):
    head = rf"define {PREFIX}(.*?@.*?\))(?: [^,)].*)?"
    found = pick(random, rf"^({head} \{{\n(?s:.*?)^\}})", text)
    return splice(text, found, f"declare {found[2]}")


def add_module_flag(random, text):
    flag = f"!{len(text)} = !{{i32 1, !{one_of(random, MODULE_FLAGS)}}}\n"
    place = pick(random, r"^!llvm.module.flags = !\{()", text)
    return splice(text, place, f"!{len(text)}, ") + flag


MUTATIONS = [
    *[replace] * 14,
    *(rename, rename_type, move_global, insert_lines),
    *(use_elsewhere, take_library_name),
    *(exchange_operand, drop_body, add_module_flag),
]


def mutate(random, text):
    """Returns `text` with one change."""
    while True:
        try:
            changed = random.choice(MUTATIONS)(random, text)
        except IndexError:
            continue  # The module has no place for this one.
        if changed != text:
            return changed
