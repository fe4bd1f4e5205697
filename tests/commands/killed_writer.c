// Preloaded: the process dies in the middle of copying records into a new cache file.
#include <signal.h>
#include <sys/types.h>
#include <unistd.h>

ssize_t sendfile(int to, int from, off_t* offset, size_t count) {
  return write(to, "half", 4) + kill(getpid(), SIGKILL);
}
