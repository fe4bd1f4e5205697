// What Bromo uses of the C library that glibc 2.28 does not declare. The portable
// build includes this before every file.
#pragma once

#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

inline pid_t gettid() { return static_cast<pid_t>(syscall(SYS_gettid)); }

inline int tgkill(pid_t process, pid_t thread, int signal) {
  return static_cast<int>(syscall(SYS_tgkill, process, thread, signal));
}

struct mallinfo2 {
  size_t arena, hblkhd, uordblks, fordblks;
};

// Each count wraps at 4 GB.
inline struct mallinfo2 mallinfo2() {
  const struct mallinfo counts = mallinfo();
  return {static_cast<unsigned>(counts.arena), static_cast<unsigned>(counts.hblkhd),
          static_cast<unsigned>(counts.uordblks), static_cast<unsigned>(counts.fordblks)};
}
