// What BDMPI uses of Linux and glibc that the headers of Linux 3.10 and glibc 2.17 lack. conda-forge builds
// with those, for programs that then run on newer ones.
#pragma once

#include <fcntl.h>
#include <linux/falloc.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

#ifndef MADV_FREE
#define MADV_FREE 8
#endif
#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif
#ifndef MADV_COLD
#define MADV_COLD 20
#endif
#ifndef MADV_PAGEOUT
#define MADV_PAGEOUT 21
#endif
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef MAP_FIXED_NOREPLACE
#define MAP_FIXED_NOREPLACE 0x100000
#endif
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif
#ifndef F_OFD_GETLK
#define F_OFD_GETLK 36
#define F_OFD_SETLK 37
#define F_OFD_SETLKW 38
#endif
#ifndef MFD_CLOEXEC
#define MFD_CLOEXEC 1U
#define MFD_ALLOW_SEALING 2U
#endif
#ifndef F_ADD_SEALS
#define F_ADD_SEALS 1033
#define F_SEAL_WRITE 8
#endif
#ifndef MCL_ONFAULT
#define MCL_ONFAULT 4
#endif
#ifndef AF_XDP
#define AF_XDP 44
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE 2U
#endif
#ifndef SMB2_SUPER_MAGIC
#define SMB2_SUPER_MAGIC 0xfe534d42
#endif
#ifndef CIFS_SUPER_MAGIC
#define CIFS_SUPER_MAGIC 0xff534d42
#endif
#ifndef CEPH_SUPER_MAGIC
#define CEPH_SUPER_MAGIC 0x00c36400
#endif
#ifndef AFS_FS_MAGIC
#define AFS_FS_MAGIC 0x6b414653
#endif

// From 424 on, all processors have the same numbers.
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_io_uring_register
#define SYS_io_uring_register 427
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#if defined(__x86_64__)
#ifndef SYS_mlock2
#define SYS_mlock2 325
#endif
#endif

namespace bdmpi::sys {

// Each does what glibc's function of that name does.
pid_t gettid();
int memfd_create(const char* name, unsigned flags);
int close_range(unsigned first, unsigned last, unsigned flags);
ssize_t getdents64(int folder, void* buffer, size_t bytes);
ssize_t getrandom(void* buffer, size_t bytes, unsigned flags);
inline constexpr unsigned kRandomWithoutWaiting = 1;

// The attributes of a thread that is made without any. Returns 0 or an errno value.
int default_thread_attributes(pthread_attr_t& attributes);

// Whether the process has never had a second thread. Before glibc 2.32 it cannot tell, and says no.
bool is_single_threaded();

// As strerror, but it does not load a translation, which would allocate.
const char* error_text(int error);

}  // namespace bdmpi::sys
