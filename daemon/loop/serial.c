#include "daemon/loop/serial.h"

struct piece {
  uv_loop_t *loop;
  GQueue *queue;
  background_fn *work;
  background_fn *then;
  void *context;
};

static void on_work(void *context) {
  const struct piece *piece = context;
  if (piece->work)
    piece->work(piece->context);
}

static void on_worked(void *context) {
  g_autofree struct piece *piece = context;
  g_queue_pop_head(piece->queue);
  if (piece->queue->length)
    background(piece->loop, on_work, on_worked,
               g_queue_peek_head(piece->queue));
  if (piece->then)
    piece->then(piece->context);
}

void serial_push(uv_loop_t *loop, GQueue *queue, background_fn *work,
                 background_fn *then, void *context) {
  struct piece *piece = g_new(struct piece, 1);
  *piece = (struct piece){loop, queue, work, then, context};
  g_queue_push_tail(queue, piece);
  if (queue->length == 1)
    background(loop, on_work, on_worked, piece);
}
