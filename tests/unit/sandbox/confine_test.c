// Each test confines a child, in a directory with `store/` and `outside`.
#include "daemon/sandbox/confine.h"

#include "tests/unit/unit.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static char *root;
static int store_fd;

static int set_up(void **state G_GNUC_UNUSED) {
  root = g_dir_make_tmp("ltod-confine-XXXXXX", NULL);
  if (!root || chdir(root) < 0 || mkdir("store", 0700) < 0 ||
      !g_file_set_contents("outside", "text", -1, NULL))
    return -1;
  store_fd = open("store", O_RDONLY | O_DIRECTORY);
  return store_fd < 0;
}

static int tear_down(void **state G_GNUC_UNUSED) {
  return unlink("outside") || rmdir("store") || rmdir(root);
}

static void assert_holds_when_confined(bool (*check)(void)) {
  struct error err;
  if (confine_check(&err) < 0)
    skip();
  pid_t child = fork();
  if (child == 0)
    _exit(confine_process(store_fd, &err) == 0 && check() ? 0 : 1);
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static bool denied(long result) {
  return result < 0 && (errno == EPERM || errno == EACCES);
}

static bool uses_the_store(void) {
  return mkdirat(store_fd, "folder", 0700) == 0 &&
         openat(store_fd, "folder/a", O_WRONLY | O_CREAT, 0600) >= 0 &&
         renameat(store_fd, "folder/a", store_fd, "b") == 0 &&
         openat(store_fd, "b", O_RDONLY) >= 0 &&
         unlinkat(store_fd, "b", 0) == 0 &&
         renameat(store_fd, "folder", store_fd, "../folder") < 0;
}

TEST(the_store_stays_usable) {
  assert_holds_when_confined(uses_the_store);
  assert_int_equal(rmdir("store/folder"), 0);
}

static bool reaches_no_other_file(void) {
  return denied(open("outside", O_RDONLY)) &&
         denied(open("store/new", O_WRONLY | O_CREAT, 0600)) &&
         denied(openat(store_fd, "../outside", O_RDONLY)) &&
         denied(openat(store_fd, "../new", O_WRONLY | O_CREAT, 0600)) &&
         denied(unlinkat(store_fd, "../outside", 0)) &&
         denied(symlinkat("../outside", store_fd, "link")) &&
         denied(chmod("outside", 0777));
}

TEST(other_files_are_out_of_reach) {
  assert_holds_when_confined(reaches_no_other_file);
}

// The worker's table of files does not stand in for these calls.
static bool learns_no_name(void) {
  char path[PATH_MAX];
  return !opendir(".") && !realpath("outside", path) &&
         !getcwd(path, sizeof path) && !fopen("outside", "r") &&
         denied(readlink("/proc/self/exe", path, sizeof path)) &&
         denied(access("outside", F_OK)) &&
         denied(stat("outside", &(struct stat){0})) &&
         denied(rename("outside", "moved")) && denied(chdir("store"));
}

TEST(paths_cannot_be_listed_or_resolved) {
  assert_holds_when_confined(learns_no_name);
}

static bool starts_no_code(void) {
  pid_t pid;
  return denied(execl("/bin/false", "false", NULL)) &&
         posix_spawn(&pid, "/bin/true", NULL, NULL, (char *[]){"true", NULL},
                     NULL) == EPERM &&
         mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
             MAP_FAILED;
}

TEST(no_program_runs_and_no_code_loads) {
  assert_holds_when_confined(starts_no_code);
}

static bool reaches_no_other_process(void) {
  return denied(socket(AF_INET, SOCK_STREAM, 0)) &&
         denied(socket(AF_UNIX, SOCK_STREAM, 0)) && denied(kill(getppid(), 0));
}

TEST(there_are_no_sockets_or_signals) {
  assert_holds_when_confined(reaches_no_other_process);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_store_stays_usable),
      cmocka_unit_test(other_files_are_out_of_reach),
      cmocka_unit_test(paths_cannot_be_listed_or_resolved),
      cmocka_unit_test(no_program_runs_and_no_code_loads),
      cmocka_unit_test(there_are_no_sockets_or_signals),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
