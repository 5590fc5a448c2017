#include "daemon/loop/channel.h"

#include <unistd.h>

enum { READ_BYTES = 256 << 10 };

struct channel {
  uv_pipe_t pipe;
  const struct channel_events *events;
  void *owner;
  size_t limit_bytes;
  GByteArray *input; // Received, but not yet a whole frame.
};

struct write {
  uv_write_t request;
  struct channel *channel;
  GBytes *bytes;
};

static void on_handle_closed(uv_handle_t *handle) {
  struct channel *channel = handle->data;
  channel->events->on_closed(channel->owner);
  g_byte_array_unref(channel->input);
  g_free(channel);
}

static bool is_closing(const struct channel *channel) {
  return uv_is_closing((const uv_handle_t *)&channel->pipe);
}

void channel_close(struct channel *channel) {
  if (!is_closing(channel))
    uv_close((uv_handle_t *)&channel->pipe, on_handle_closed);
}

static void on_allocate(uv_handle_t *handle, size_t hint, uv_buf_t *buffer) {
  (void)handle, (void)hint;
  static char shared[READ_BYTES]; // Each read is consumed before the next.
  *buffer = uv_buf_init(shared, sizeof shared);
}

// Hands out the whole frames in `data`, and returns the bytes that they took.
static size_t deliver(struct channel *channel, struct span data) {
  size_t used = 0;
  while (!is_closing(channel) && data.size - used >= FRAME_HEADER_BYTES) {
    struct frame frame;
    struct error err;
    if (frame_parse_header(data.data + used, channel->limit_bytes, &frame,
                           &err) < 0) {
      channel_close(channel);
    } else if (data.size - used - FRAME_HEADER_BYTES >= frame.body.size) {
      channel->events->on_frame(channel->owner, &frame);
      used += FRAME_HEADER_BYTES + frame.body.size;
    } else {
      break;
    }
  }
  return used;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  struct channel *channel = stream->data;
  if (size < 0)
    channel_close(channel);
  if (size <= 0)
    return;
  span_append(channel->input, span_of(buffer->base, (size_t)size));
  struct span input = span_of_array(channel->input);
  size_t used = deliver(channel, input);
  if (!used)
    return;
  // A new array gives back the room that a large frame took.
  GByteArray *rest = g_byte_array_new();
  span_append(rest, span_of(input.data + used, input.size - used));
  g_byte_array_unref(channel->input);
  channel->input = rest;
}

struct channel *channel_open(uv_loop_t *loop, int fd, size_t limit_bytes,
                             const struct channel_events *events, void *owner) {
  struct channel *channel = g_new(struct channel, 1);
  *channel = (struct channel){.events = events,
                              .owner = owner,
                              .limit_bytes = limit_bytes,
                              .input = g_byte_array_new()};
  uv_pipe_init(loop, &channel->pipe, false);
  channel->pipe.data = channel;
  if (uv_pipe_open(&channel->pipe, fd) < 0)
    close(fd);
  if (uv_read_start((uv_stream_t *)&channel->pipe, on_allocate, on_read) < 0)
    channel_close(channel);
  return channel;
}

void channel_set_limit(struct channel *channel, size_t limit_bytes) {
  channel->limit_bytes = limit_bytes;
}

void channel_set_paused(struct channel *channel, bool paused) {
  // libuv ignores both calls on a stream that is closing or in that state.
  uv_stream_t *stream = (uv_stream_t *)&channel->pipe;
  if (paused)
    uv_read_stop(stream);
  else
    uv_read_start(stream, on_allocate, on_read);
}

static void on_written(uv_write_t *request, int status) {
  struct write *write = request->data;
  // If the other end has gone, reading finds that out after its last words.
  if (status < 0 && status != UV_EPIPE)
    channel_close(write->channel);
  g_bytes_unref(write->bytes);
  g_free(write);
}

void channel_send(struct channel *channel, uint32_t type,
                  const struct schema *schema, const void *record) {
  if (is_closing(channel))
    return;
  struct write *write = g_new(struct write, 1);
  write->request.data = write;
  write->channel = channel;
  write->bytes = frame_encode(type, schema, record);
  struct span bytes = span_of_bytes(write->bytes);
  uv_buf_t buffer = {(char *)bytes.data, bytes.size};
  int rc = uv_write(&write->request, (uv_stream_t *)&channel->pipe, &buffer, 1,
                    on_written);
  if (rc < 0)
    on_written(&write->request, rc);
}
