// Preloaded: stands in for a kernel that is set up otherwise than the tests' own.
#define _GNU_SOURCE
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HUGE_PAGES_ALWAYS
// Private memory gets huge pages until it asks not to.
void* mmap(void* wanted, size_t bytes, int access, int flags, int file, off_t offset) {
  const long start = syscall(SYS_mmap, wanted, bytes, access, flags, file, offset);
  if (start != -1 && file == -1) syscall(SYS_madvise, start, bytes, MADV_HUGEPAGE);
  return (void*)start;
}
#else
// All memory is locked, and as before Linux 5.18, none of it can be discarded.
int madvise(void* start, size_t bytes, int advice) {
  const int dont_need_locked = 24;
  if (advice != MADV_DONTNEED && advice != dont_need_locked) {
    return (int)syscall(SYS_madvise, start, bytes, advice);
  }
  errno = EINVAL;
  return -1;
}
#endif
