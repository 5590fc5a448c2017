#include "daemon/worker/code/crew.h"

#include "daemon/worker/bridge/code_replay.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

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
  atomic_ullong written_bytes;
};

struct task {
  LLVMValueRef function;
  uint64_t instructions_before;
};

struct crew {
  struct run *run;
  uint64_t compiled_instructions;
  GArray *copies;      // Their process ids.
  GArray *tasks;       // Ends with one that has no function.
  struct board *board; // NULL until the tasks are listed.
  bool is_copy;
  bool cannot_fork;
};

struct crew *crew_new(struct run *run) {
  struct crew *crew = g_new0(struct crew, 1);
  crew->run = run;
  crew->copies = g_array_new(false, false, sizeof(pid_t));
  crew->tasks = g_array_new(false, false, sizeof(struct task));
  return crew;
}

static void wait_for_copies(struct crew *crew) {
  if (!crew->copies->len)
    return;
  meter_function(span_of(NULL, 0)); // The time is not this function's.
  for (guint i = 0; i < crew->copies->len; i++)
    TEMP_FAILURE_RETRY(waitpid(g_array_index(crew->copies, pid_t, i), NULL, 0));
  g_array_set_size(crew->copies, 0);
  fragments_refresh(run_fragments(crew->run)); // They may have added segments.
}

void crew_free(struct crew *crew) {
  if (crew->board) {
    wait_for_copies(crew);
    store_add_written(crew->run->store, crew->board->written_bytes);
    munmap(crew->board, sizeof *crew->board);
  }
  g_array_unref(crew->copies);
  g_array_unref(crew->tasks);
  g_free(crew);
}

static const struct task *task_at(const struct crew *crew, long index) {
  return &g_array_index(crew->tasks, struct task, index);
}

static bool list_tasks_after(struct crew *crew, LLVMValueRef function) {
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
  board->written_bytes += store_take_written(crew->run->store);
  long index = --board->back;
  if (index <= board->front) {
    meter_leave();
    _exit(EXIT_SUCCESS);
  }
  bridge_function_move_after(task_at(crew, index)->function, done);
}

// A copy is mute: the worker will meet any error itself, and report it.
static void become_copy(struct crew *crew, pid_t worker) {
  int sink = memfd_create("ltod-copy", 0);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != worker || sink < 0 ||
      dup2(sink, STDOUT_FILENO) < 0 || dup2(sink, STDERR_FILENO) < 0 ||
      dup2(sink, WORKER_SOCKET_FD) < 0)
    _exit(EXIT_FAILURE);
  store_take_written(crew->run->store); // The worker reports these.
  fragments_refresh(run_fragments(crew->run));
  meter_join();
  crew->is_copy = true;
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
  uint64_t working = crew->copies->len + 1;
  if (shares <= working || crew->cannot_fork)
    return;
  pid_t worker = getpid();
  for (unsigned cores = run_borrow_cores(shares - working); cores; cores--) {
    pid_t pid = fork();
    if (pid == 0)
      return become_copy(crew, worker);
    if (pid > 0)
      g_array_append_val(crew->copies, pid);
    crew->cannot_fork = pid < 0;
  }
}

static void pass_task(struct crew *crew, LLVMValueRef function) {
  struct board *board = crew->board;
  // Thunks that code generation has added are no tasks.
  if (task_at(crew, board->front)->function == function)
    board->front++;
  if (board->front >= board->back)
    wait_for_copies(crew);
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
