#include "client/ld/libcalls.h"

#include <stdlib.h>

// Together, these are what LLVM 22's LTO::getRuntimeLibcallSymbols gives for
// x86-64 and AArch64 Linux.
static const char *const families[] = {
    "__aarch64_cas", "__aarch64_ld",      "__aarch64_swp", "__arm_",
    "__atomic_",     "__llvm_deoptimize", "__llvm_mem",    "__sync_"};

// In the order of strcmp.
// clang-format off
static const char *const names[] = {
    "_Unwind_Resume", "__adddf3", "__addsf3", "__addtf3", "__addxf3",
    "__ashldi3", "__ashlhi3", "__ashlsi3", "__ashlti3", "__ashrdi3",
    "__ashrhi3", "__ashrsi3", "__ashrti3", "__clear_cache", "__clzdi2",
    "__clzsi2", "__clzti2", "__cxa_end_cleanup", "__divdf3", "__divdi3",
    "__divhi3", "__divqi3", "__divsf3", "__divsi3", "__divtf3", "__divti3",
    "__divxf3", "__eqdf2", "__eqsf2", "__eqtf2", "__exp2_finite",
    "__exp2f_finite", "__exp2l_finite", "__exp_finite", "__expf_finite",
    "__expl_finite", "__extendbfsf2", "__extenddftf2", "__extendhfdf2",
    "__extendhfsf2", "__extendhftf2", "__extendhfxf2", "__extendsfdf2",
    "__extendsftf2", "__extendxftf2", "__fixdfdi", "__fixdfsi", "__fixdfti",
    "__fixhfdi", "__fixhfsi", "__fixhfti", "__fixsfdi", "__fixsfsi",
    "__fixsfti", "__fixtfdi", "__fixtfsi", "__fixtfti", "__fixunsdfdi",
    "__fixunsdfsi", "__fixunsdfti", "__fixunshfdi", "__fixunshfsi",
    "__fixunshfti", "__fixunssfdi", "__fixunssfsi", "__fixunssfti",
    "__fixunstfdi", "__fixunstfsi", "__fixunstfti", "__fixunsxfdi",
    "__fixunsxfsi", "__fixunsxfti", "__fixxfdi", "__fixxfsi", "__fixxfti",
    "__floatdibf", "__floatdidf", "__floatdihf", "__floatdisf", "__floatditf",
    "__floatdixf", "__floatsidf", "__floatsihf", "__floatsisf", "__floatsitf",
    "__floatsixf", "__floattidf", "__floattihf", "__floattisf", "__floattitf",
    "__floattixf", "__floatundibf", "__floatundidf", "__floatundihf",
    "__floatundisf", "__floatunditf", "__floatundixf", "__floatunsidf",
    "__floatunsihf", "__floatunsisf", "__floatunsitf", "__floatunsixf",
    "__floatuntidf", "__floatuntihf", "__floatuntisf", "__floatuntitf",
    "__floatuntixf", "__gedf2", "__gesf2", "__getf2", "__gtdf2", "__gtsf2",
    "__gttf2", "__ledf2", "__lesf2", "__letf2", "__log10_finite",
    "__log10f_finite", "__log10l_finite", "__log2_finite", "__log2f_finite",
    "__log2l_finite", "__log_finite", "__logf_finite", "__logl_finite",
    "__lshrdi3", "__lshrhi3", "__lshrsi3", "__lshrti3", "__ltdf2", "__ltsf2",
    "__lttf2", "__memcpy_chk", "__memmove_chk", "__memset_chk", "__moddi3",
    "__modhi3", "__modqi3", "__modsi3", "__modti3", "__muldf3", "__muldi3",
    "__mulhi3", "__mulosi4", "__mulqi3", "__mulsf3", "__mulsi3", "__multf3",
    "__multi3", "__mulxf3", "__nedf2", "__negdi2", "__negsi2", "__nesf2",
    "__netf2", "__popcountdi2", "__popcountsi2", "__popcountti2",
    "__pow_finite", "__powf_finite", "__powidf2", "__powisf2", "__powitf2",
    "__powixf2", "__powl_finite", "__safestack_pointer_address",
    "__stack_chk_fail", "__stack_chk_guard", "__subdf3", "__subsf3", "__subtf3",
    "__subxf3", "__truncdfbf2", "__truncdfhf2", "__truncdfsf2", "__truncsfbf2",
    "__truncsfhf2", "__trunctfbf2", "__trunctfdf2", "__trunctfhf2",
    "__trunctfsf2", "__trunctfxf2", "__truncxfbf2", "__truncxfdf2",
    "__truncxfhf2", "__truncxfsf2", "__udivdi3", "__udivhi3", "__udivqi3",
    "__udivsi3", "__udivti3", "__umoddi3", "__umodhi3", "__umodqi3",
    "__umodsi3", "__umodti3", "__unorddf2", "__unordsf2", "__unordtf2", "acos",
    "acosf", "acosl", "asin", "asinf", "asinl", "atan", "atan2", "atan2f",
    "atan2l", "atanf", "atanl", "calloc", "cbrt", "cbrtf", "cbrtl", "ceil",
    "ceilf", "ceill", "copysign", "copysignf", "copysignl", "cos", "cosf",
    "cosh", "coshf", "coshl", "cosl", "exp", "exp10", "exp10f", "exp10l",
    "exp2", "exp2f", "exp2l", "expf", "expl", "fdim", "fdimf", "fdiml",
    "fegetenv", "fegetmode", "fesetenv", "fesetmode", "floor", "floorf",
    "floorl", "fma", "fmaf", "fmal", "fmax", "fmaxf", "fmaximum",
    "fmaximum_num", "fmaximum_numf", "fmaximum_numl", "fmaximumf", "fmaximuml",
    "fmaxl", "fmin", "fminf", "fminimum", "fminimum_num", "fminimum_numf",
    "fminimum_numl", "fminimumf", "fminimuml", "fminl", "fmod", "fmodf",
    "fmodl", "free", "frexp", "frexpf", "frexpl", "ldexp", "ldexpf", "ldexpl",
    "llrint", "llrintf", "llrintl", "llround", "llroundf", "llroundl", "log",
    "log10", "log10f", "log10l", "log2", "log2f", "log2l", "logf", "logl",
    "lrint", "lrintf", "lrintl", "lround", "lroundf", "lroundl", "malloc",
    "memcpy", "memmove", "memset", "modf", "modff", "modfl", "nan", "nanf",
    "nanl", "nearbyint", "nearbyintf", "nearbyintl", "nexttoward",
    "nexttowardf", "nexttowardl", "pow", "powf", "powl", "remainder",
    "remainderf", "remainderl", "remquo", "remquof", "remquol", "rint", "rintf",
    "rintl", "round", "roundeven", "roundevenf", "roundevenl", "roundf",
    "roundl", "scalbln", "scalblnf", "scalblnl", "scalbn", "scalbnf", "scalbnl",
    "sin", "sinf", "sinh", "sinhf", "sinhl", "sinl", "sqrt", "sqrtf", "sqrtl",
    "tan", "tanf", "tanh", "tanhf", "tanhl", "tanl", "tgamma", "tgammaf",
    "tgammal", "trunc", "truncf", "truncl",
};
// clang-format on

static int compare(const void *name, const void *entry) {
  return strcmp(name, *(const char *const *)entry);
}

bool libcalls_contain(const char *name) {
  for (size_t i = 0; *name == '_' && i < G_N_ELEMENTS(families); i++)
    if (g_str_has_prefix(name, families[i]))
      return true;
  return bsearch(name, names, G_N_ELEMENTS(names), sizeof *names, compare);
}
