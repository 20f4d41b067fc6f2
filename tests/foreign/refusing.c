// refusing FAULT COMMAND...: runs the command with some system calls failing, as on a bad disk or in a
// container.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kCachestat = 451 };

// A call fails if its argument has all of `bits`, and none of the other bits in `mask`.
static const struct {
  const char* fault;
  unsigned call;
  unsigned error;
  unsigned argument;
  unsigned bits;
  unsigned mask;
} kRules[] = {
    {"writes", SYS_io_submit, EIO, 0, 0, 0},
    {"writes", SYS_pwrite64, EIO, 0, 0, 0},
    {"writeback", SYS_sync_file_range, EIO, 3, SYNC_FILE_RANGE_WAIT_AFTER, 0},
    {"writeback", SYS_msync, EIO, 2, MS_SYNC, 0},
    {"large_reads", SYS_pread64, EIO, 2, 1U << 21U, 0},
    {"flock", SYS_flock, ENOLCK, 0, 0, 0},
    {"fsync", SYS_fsync, EIO, 0, 0, 0},
    {"tmpfile", SYS_openat, EOPNOTSUPP, 2, O_TMPFILE, 0},
    {"unlink", SYS_unlinkat, EIO, 0, 0, 0},
#ifdef SYS_unlink
    {"unlink", SYS_unlink, EIO, 0, 0, 0},
#endif
    {"preallocation", SYS_fallocate, EOPNOTSUPP, 1, 0, ~0U},
    {"mappings", SYS_mmap, ENODEV, 3, MAP_SHARED, ~0U},
    {"direct", SYS_fcntl, EINVAL, 2, O_DIRECT, ~0U},
    {"punch", SYS_fallocate, EOPNOTSUPP, 1, FALLOC_FL_PUNCH_HOLE, 0},
    {"container", SYS_process_vm_readv, EPERM, 0, 0, 0},
    {"container", SYS_process_vm_writev, EPERM, 0, 0, 0},
    {"container", SYS_io_setup, EPERM, 0, 0, 0},
    {"container", SYS_close_range, EPERM, 0, 0, 0},
    {"container", kCachestat, ENOSYS, 0, 0, 0},
};

static int refuse(unsigned call, unsigned error, unsigned argument, unsigned bits, unsigned mask) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + sizeof(__u64) * argument),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits | mask),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char** argv) {
  int failed = argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0;
  int known = 0;
  for (size_t i = 0; !failed && i < sizeof kRules / sizeof *kRules; ++i) {
    if (strcmp(argv[1], kRules[i].fault) != 0) continue;
    failed = refuse(kRules[i].call, kRules[i].error, kRules[i].argument, kRules[i].bits, kRules[i].mask);
    known = 1;
  }
  if (known && !failed) execvp(argv[2], argv + 2);
  perror("refusing");
  return 127;
}
