#include "daemon/worker/function_cache/code/parallel_codegen.h"

#include "daemon/worker/bridge/api/machine_code.h"
#include "daemon/worker/function_cache/forks.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
  // The worker looks for idle cores each time that it has had to compile this
  // many instructions. A module that mostly hits gains nothing from them.
  ASK_EVERY_INSTRUCTIONS = 2000,
  // Less work than this is not worth a process.
  SHARE_INSTRUCTIONS = 3000,
};

// In memory that the worker and its forks share.
struct board {
  atomic_long front; // The worker's next function.
  atomic_long back;  // Forks have taken this one and all that follow.
};

struct task {
  LLVMValueRef function;
  uint64_t instructions_before;
};

struct parallel_codegen {
  struct run *run;
  uint64_t compiled_instructions;
  struct forks *forks; // NULL until the tasks are listed.
  GArray *tasks;       // Ends with one that has no function.
  struct board *board; // Likewise.
  bool is_fork;
  bool cannot_fork;
};

struct parallel_codegen *parallel_codegen_new(struct run *run) {
  struct parallel_codegen *parallel = g_new0(struct parallel_codegen, 1);
  parallel->run = run;
  parallel->tasks = g_array_new(false, false, sizeof(struct task));
  return parallel;
}

void parallel_codegen_free(struct parallel_codegen *parallel) {
  forks_free(parallel->forks);
  if (parallel->board)
    munmap(parallel->board, sizeof *parallel->board);
  g_array_unref(parallel->tasks);
  g_free(parallel);
}

static const struct task *task_at(const struct parallel_codegen *parallel,
                                  long index) {
  return &g_array_index(parallel->tasks, struct task, index);
}

static bool list_tasks_after(struct parallel_codegen *parallel,
                             LLVMValueRef function) {
  if (!parallel->forks && !(parallel->forks = forks_new(parallel->run)))
    return false;
  void *shared = mmap(NULL, sizeof *parallel->board, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return false;
  struct task task = {function, 0};
  while ((task.function = LLVMGetNextFunction(task.function))) {
    if (LLVMIsDeclaration(task.function) ||
        LLVMGetLinkage(task.function) == LLVMAvailableExternallyLinkage)
      continue;
    g_array_append_val(parallel->tasks, task);
    task.instructions_before += bridge_function_size(task.function);
  }
  parallel->board = shared;
  parallel->board->back = parallel->tasks->len;
  g_array_append_val(parallel->tasks, task);
  return true;
}

// The pass manager goes on to whatever follows `done` in the module.
static void take_task(struct parallel_codegen *parallel, LLVMValueRef done) {
  struct board *board = parallel->board;
  long index = --board->back;
  if (index <= board->front)
    forks_leave();
  bridge_function_move_after(task_at(parallel, index)->function, done);
}

static uint64_t instructions_left(const struct parallel_codegen *parallel) {
  long front = parallel->board->front;
  long back = parallel->board->back;
  return back <= front ? 0
                       : task_at(parallel, back)->instructions_before -
                             task_at(parallel, front)->instructions_before;
}

static void recruit(struct parallel_codegen *parallel) {
  uint64_t shares = instructions_left(parallel) / SHARE_INSTRUCTIONS;
  unsigned count = forks_count(parallel->forks);
  if (shares <= count + 1)
    return;
  unsigned cores = forks_reserve(parallel->forks, shares - 1);
  for (; count < cores && !parallel->is_fork; count++)
    parallel->is_fork = forks_start(parallel->forks);
}

static void pass_task(struct parallel_codegen *parallel,
                      LLVMValueRef function) {
  struct board *board = parallel->board;
  // Thunks that code generation has added are no tasks.
  if (task_at(parallel, board->front)->function == function)
    board->front++;
  if (board->front >= board->back)
    forks_wait(parallel->forks);
}

static void advance_worker(struct parallel_codegen *parallel,
                           LLVMValueRef function, bool compiled) {
  if (parallel->board)
    pass_task(parallel, function);
  if (compiled)
    parallel->compiled_instructions += bridge_function_size(function);
  if (parallel->compiled_instructions < ASK_EVERY_INSTRUCTIONS)
    return;
  parallel->compiled_instructions = 0;
  if (parallel->board || list_tasks_after(parallel, function))
    recruit(parallel);
}

void parallel_codegen_advance(struct parallel_codegen *parallel,
                              LLVMValueRef function, bool compiled) {
  if (!parallel->is_fork)
    advance_worker(parallel, function, compiled);
  if (parallel->is_fork)
    take_task(parallel, function);
}
