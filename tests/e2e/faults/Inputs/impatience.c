// Preloaded into a client, this cuts its wait for a silent daemon short.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

int setsockopt(int fd, int level, int name, const void *value, socklen_t size) {
  struct timeval limit = {.tv_sec = 5};
  return (int)syscall(SYS_setsockopt, fd, level, name,
                      name == SO_RCVTIMEO ? &limit : value, size);
}
