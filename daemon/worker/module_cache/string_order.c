#include "daemon/worker/module_cache/string_order.h"

#include "daemon/worker/module_cache/placeholders.h"

// Scalar evolution compares the operands of opaque values to this depth.
#define COMPARED_DEPTH 2

// What a value's origin is when it has more than one.
static char several;

// Whether scalar evolution looks through the instruction.
static bool is_transparent(LLVMValueRef user) {
  return LLVMIsABinaryOperator(user) || LLVMIsACastInst(user) ||
         LLVMIsAGetElementPtrInst(user) || LLVMIsAPHINode(user) ||
         LLVMIsASelectInst(user) || LLVMIsAIntrinsicInst(user) ||
         LLVMIsAExtractValueInst(user);
}

// Conditions are not summed.
static bool is_term(LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) > 1
                                     : kind != LLVMVoidTypeKind;
}

struct reached {
  LLVMValueRef value;
  unsigned depth; // The opaque instructions between it and the string.
};

// Gives `origins` each value that the string leads to, and `depths` one more
// than the least depth of each.
static void follow(LLVMValueRef string, GHashTable *origins,
                   GHashTable *depths) {
  g_autoptr(GArray) left = g_array_new(false, false, sizeof(struct reached));
  g_array_append_vals(left, &(struct reached){string}, 1);
  for (guint i = 0; i < left->len; i++) {
    struct reached at = g_array_index(left, struct reached, i);
    void *origin = g_hash_table_lookup(origins, at.value);
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(depths, at.value));
    if (known && known <= at.depth + 1) {
      if (origin == string || origin == &several)
        continue;
      at.depth = known - 1;
    }
    g_hash_table_insert(depths, at.value, GUINT_TO_POINTER(at.depth + 1));
    g_hash_table_insert(origins, at.value,
                        origin && origin != string ? (void *)&several : string);
    for (LLVMUseRef use = LLVMGetFirstUse(at.value); use;
         use = LLVMGetNextUse(use)) {
      struct reached next = {LLVMGetUser(use), at.depth};
      if (LLVMIsAInstruction(next.value))
        next.depth += !is_transparent(next.value);
      else if (!LLVMIsAConstantExpr(next.value))
        continue;
      if (next.depth <= COMPARED_DEPTH && is_term(next.value))
        g_array_append_val(left, next);
    }
  }
}

static bool combines_origins(LLVMValueRef user, GHashTable *origins) {
  if (!LLVMIsABinaryOperator(user) && !LLVMIsAIntrinsicInst(user) &&
      !LLVMIsAGetElementPtrInst(user))
    return false;
  void *first = NULL;
  for (int i = 0; i < LLVMGetNumOperands(user); i++) {
    void *origin = g_hash_table_lookup(origins, LLVMGetOperand(user, i));
    if (origin && first && (origin != first || origin == &several))
      return true;
    first = first ?: origin;
  }
  return false;
}

bool string_order_may_show(LLVMModuleRef module) {
  g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) depths = g_hash_table_new(NULL, NULL);
  for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
       global = LLVMGetNextGlobal(global)) {
    size_t size = 0;
    if (is_literal(global) &&
        strstr(LLVMGetValueName2(global, &size), PLACEHOLDER_NAME_MARKER))
      follow(global, origins, depths);
  }
  GHashTableIter each;
  void *value = NULL;
  g_hash_table_iter_init(&each, origins);
  while (g_hash_table_iter_next(&each, &value, NULL))
    if (combines_origins(value, origins))
      return true;
  return false;
}
