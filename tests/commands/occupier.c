// Preloaded: takes the addresses at which the snapshot is usually mapped, as an embedding program
// might. A link that was not moved then faults.
#include <stdlib.h>
#include <sys/mman.h>

__attribute__((constructor)) static void occupy(void) {
  const size_t start = 0x0A000000, end = 0x41000000;
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap((void*)start, end - start, PROT_NONE, flags, -1, 0) == MAP_FAILED) abort();
}
