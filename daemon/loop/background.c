#include "daemon/loop/background.h"

#include <glib.h>

struct task {
  uv_work_t request;
  background_fn *work;
  background_fn *then;
  void *context;
};

static void on_work(uv_work_t *request) {
  struct task *task = request->data;
  task->work(task->context);
}

static void on_worked(uv_work_t *request, int status) {
  (void)status; // Nothing cancels a task.
  g_autofree struct task *task = request->data;
  task->then(task->context);
}

void background(uv_loop_t *loop, background_fn *work, background_fn *then,
                void *context) {
  struct task *task = g_new(struct task, 1);
  *task = (struct task){{.data = task}, work, then, context};
  uv_queue_work(loop, &task->request, on_work, on_worked);
}
