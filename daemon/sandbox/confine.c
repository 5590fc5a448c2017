// Two layers. A seccomp filter allows only the system calls that compiling and
// the store need; LLVM names files by path, so none of its own calls gets
// through. Landlock then holds even code that has taken the process over to the
// store's directory.
#include "daemon/sandbox/confine.h"

#include "common/base/io.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  LANDLOCK_WITH_RENAMING = 2,
  LANDLOCK_WITH_TRUNCATING = 3,
  NEW_NAMESPACES = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                   CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET,
};

static long landlock_version(void) {
  return syscall(SYS_landlock_create_ruleset, NULL, 0,
                 LANDLOCK_CREATE_RULESET_VERSION);
}

int confine_check(struct error *err) {
  if (landlock_version() < LANDLOCK_WITH_RENAMING || prctl(PR_GET_SECCOMP) < 0)
    return error_set(err, "cannot confine workers: that takes Linux 5.19 or "
                          "later, with seccomp and Landlock enabled");
  return 0;
}

static int restrict_files(int dir_fd, struct error *err) {
  // The rights are consecutive bits; that of truncating follows renaming.
  uint64_t truncating = LANDLOCK_ACCESS_FS_REFER << 1;
  uint64_t all =
      (truncating - 1) |
      (landlock_version() >= LANDLOCK_WITH_TRUNCATING ? truncating : 0);
  struct landlock_ruleset_attr handled = {.handled_access_fs = all};
  struct landlock_path_beneath_attr store = {
      all & (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE |
             LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
             LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
             LANDLOCK_ACCESS_FS_REFER | truncating),
      dir_fd};
  auto_fd rules =
      (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (rules < 0 ||
      syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &store,
              0) < 0 ||
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
      syscall(SYS_landlock_restrict_self, rules, 0) < 0)
    return error_errno(err, "cannot confine the worker with Landlock");
  return 0;
}

// These act only on the process itself and on descriptors that it has.
static const char harmless_calls[] =
    "brk clock_getres clock_gettime clock_nanosleep close dup dup2 dup3 exit "
    "exit_group flock fstat ftruncate futex getcpu getdents64 getegid geteuid "
    "getgid getpid getppid getrandom getrusage gettid gettimeofday getuid "
    "lseek "
    "madvise memfd_create mremap munmap pipe2 poll ppoll pread64 preadv "
    "preadv2 "
    "pwrite64 pwritev pwritev2 read readv recvfrom restart_syscall rseq "
    "rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield "
    "sendto set_robust_list sigaltstack sysinfo uname wait4 waitid write "
    "writev";

// A call that is allowed if an argument, under a mask, has a value.
struct guarded_call {
  int number;
  unsigned argument;
  uint64_t mask;
  uint64_t value;
};

static int allow_calls(scmp_filter_ctx filter) {
  const uint64_t negative = 1U << 31; // As AT_FDCWD is.
  const struct guarded_call guarded[] = {
      {SCMP_SYS(mmap), 2, PROT_EXEC, 0},
      {SCMP_SYS(mprotect), 2, PROT_EXEC, 0},
      {SCMP_SYS(clone), 0, NEW_NAMESPACES, 0},
      {SCMP_SYS(openat), 0, negative, 0},
      {SCMP_SYS(newfstatat), 0, negative, 0},
      {SCMP_SYS(statx), 0, negative, 0},
      {SCMP_SYS(faccessat), 0, negative, 0},
      {SCMP_SYS(faccessat2), 0, negative, 0},
      {SCMP_SYS(mkdirat), 0, negative, 0},
      {SCMP_SYS(renameat), 0, negative, 0},
      {SCMP_SYS(unlinkat), 0, negative, 0},
      {SCMP_SYS(utimensat), 1, UINT64_MAX, 0}, // No path, as in futimens.
      {SCMP_SYS(prlimit64), 0, UINT32_MAX, 0},
      {SCMP_SYS(prctl), 0, UINT32_MAX, PR_SET_PDEATHSIG},
      {SCMP_SYS(tgkill), 0, UINT32_MAX, (uint64_t)getpid()},
      {SCMP_SYS(fcntl), 1, UINT32_MAX, F_DUPFD_CLOEXEC},
      {SCMP_SYS(fcntl), 1, UINT32_MAX, F_GETFD},
      {SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETFD},
      {SCMP_SYS(fcntl), 1, UINT32_MAX, F_GETFL},
  };
  // Its flags are out of a filter's reach. On ENOSYS, libc uses clone instead.
  int rc =
      seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
  for (size_t i = 0; rc == 0 && i < G_N_ELEMENTS(guarded); i++)
    rc = seccomp_rule_add(filter, SCMP_ACT_ALLOW, guarded[i].number, 1,
                          SCMP_CMP(guarded[i].argument, SCMP_CMP_MASKED_EQ,
                                   guarded[i].mask, guarded[i].value));
  g_auto(GStrv) names = g_strsplit(harmless_calls, " ", -1);
  for (char **name = names; rc == 0 && *name; name++)
    rc = seccomp_rule_add(filter, SCMP_ACT_ALLOW,
                          seccomp_syscall_resolve_name(*name), 0);
  return rc;
}

int confine_process(int dir_fd, struct error *err) {
  if (restrict_files(dir_fd, err) < 0)
    return -1;
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  int rc = filter ? allow_calls(filter) : -ENOMEM;
  if (rc == 0)
    rc = seccomp_load(filter);
  seccomp_release(filter);
  if (rc < 0)
    return error_set(err, "cannot confine the worker with seccomp: %s",
                     g_strerror(-rc));
  return 0;
}
