#include "daemon/worker/code/crew.h"

#include "daemon/worker/bridge/code/replay.h"
#include "daemon/worker/copies.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
  // The worker looks for idle cores each time that it has had to compile this
  // many instructions. A module that mostly hits gains nothing from them.
  ASK_EVERY_INSTRUCTIONS = 2000,
  // Less work than this is not worth a process.
  SHARE_INSTRUCTIONS = 3000,
};

// In memory that the worker and its copies share.
struct board {
  atomic_long front; // The worker's next function.
  atomic_long back;  // Copies have taken this one and all that follow.
};

struct task {
  LLVMValueRef function;
  uint64_t instructions_before;
};

struct crew {
  struct run *run;
  uint64_t compiled_instructions;
  struct copies *copies; // NULL until the tasks are listed.
  GArray *tasks;         // Ends with one that has no function.
  struct board *board;   // Likewise.
  bool is_copy;
  bool cannot_fork;
};

struct crew *crew_new(struct run *run) {
  struct crew *crew = g_new0(struct crew, 1);
  crew->run = run;
  crew->tasks = g_array_new(false, false, sizeof(struct task));
  return crew;
}

void crew_free(struct crew *crew) {
  copies_free(crew->copies);
  if (crew->board)
    munmap(crew->board, sizeof *crew->board);
  g_array_unref(crew->tasks);
  g_free(crew);
}

static const struct task *task_at(const struct crew *crew, long index) {
  return &g_array_index(crew->tasks, struct task, index);
}

static bool list_tasks_after(struct crew *crew, LLVMValueRef function) {
  if (!crew->copies && !(crew->copies = copies_new(crew->run)))
    return false;
  void *shared = mmap(NULL, sizeof *crew->board, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED)
    return false;
  struct task task = {function, 0};
  while ((task.function = LLVMGetNextFunction(task.function))) {
    if (LLVMIsDeclaration(task.function) ||
        LLVMGetLinkage(task.function) == LLVMAvailableExternallyLinkage)
      continue;
    g_array_append_val(crew->tasks, task);
    task.instructions_before += bridge_function_size(task.function);
  }
  crew->board = shared;
  crew->board->back = crew->tasks->len;
  g_array_append_val(crew->tasks, task);
  return true;
}

// The pass manager goes on to whatever follows `done` in the module.
static void take_task(struct crew *crew, LLVMValueRef done) {
  struct board *board = crew->board;
  long index = --board->back;
  if (index <= board->front)
    copies_leave();
  bridge_function_move_after(task_at(crew, index)->function, done);
}

static uint64_t instructions_left(const struct crew *crew) {
  long front = crew->board->front;
  long back = crew->board->back;
  return back <= front ? 0
                       : task_at(crew, back)->instructions_before -
                             task_at(crew, front)->instructions_before;
}

static void recruit(struct crew *crew) {
  uint64_t shares = instructions_left(crew) / SHARE_INSTRUCTIONS;
  unsigned count = copies_count(crew->copies);
  if (shares <= count + 1)
    return;
  unsigned cores = copies_reserve(crew->copies, shares - 1);
  for (; count < cores && !crew->is_copy; count++)
    crew->is_copy = copies_fork(crew->copies);
}

static void pass_task(struct crew *crew, LLVMValueRef function) {
  struct board *board = crew->board;
  // Thunks that code generation has added are no tasks.
  if (task_at(crew, board->front)->function == function)
    board->front++;
  if (board->front >= board->back)
    copies_wait(crew->copies);
}

static void advance_worker(struct crew *crew, LLVMValueRef function,
                           bool compiled) {
  if (crew->board)
    pass_task(crew, function);
  if (compiled)
    crew->compiled_instructions += bridge_function_size(function);
  if (crew->compiled_instructions < ASK_EVERY_INSTRUCTIONS)
    return;
  crew->compiled_instructions = 0;
  if (crew->board || list_tasks_after(crew, function))
    recruit(crew);
}

void crew_advance(struct crew *crew, LLVMValueRef function, bool compiled) {
  if (!crew->is_copy)
    advance_worker(crew, function, compiled);
  if (crew->is_copy)
    take_task(crew, function);
}
