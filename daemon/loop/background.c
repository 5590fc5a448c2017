#include "daemon/loop/background.h"

#include <glib.h>

struct errand {
  uv_work_t request;
  background_fn *work;
  background_fn *then;
  void *context;
};

static void on_work(uv_work_t *request) {
  struct errand *errand = request->data;
  errand->work(errand->context);
}

static void on_worked(uv_work_t *request, int status) {
  (void)status; // Nothing cancels an errand.
  g_autofree struct errand *errand = request->data;
  errand->then(errand->context);
}

void background(uv_loop_t *loop, background_fn *work, background_fn *then,
                void *context) {
  struct errand *errand = g_new(struct errand, 1);
  *errand = (struct errand){{.data = errand}, work, then, context};
  uv_queue_work(loop, &errand->request, on_work, on_worked);
}
