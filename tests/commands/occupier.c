// Preloaded: takes the addresses from OCCUPY_FROM to OCCUPY_TO, as an embedding program might.
// Without those, it takes the low 4 GB. An access that leaves out the window's base then faults.
#include <stdlib.h>
#include <sys/mman.h>

static size_t setting(const char* name, size_t otherwise) {
  const char* text = getenv(name);
  return text == NULL ? otherwise : strtoull(text, NULL, 0);
}

__attribute__((constructor)) static void occupy(void) {
  const size_t start = setting("OCCUPY_FROM", 1 << 20), end = setting("OCCUPY_TO", 1UL << 32);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap((void*)start, end - start, PROT_NONE, flags, -1, 0) == MAP_FAILED) abort();
}
