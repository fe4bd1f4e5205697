// Bromo is compiled for x86-64-v2. On an older processor it says so, before any other code of the
// library could meet an illegal instruction.
#include <cpuid.h>
#include <unistd.h>

#include <cstdio>

namespace bromo::x64 {
namespace {

[[gnu::constructor(101), gnu::target("arch=x86-64")]] void require_processor_floor() {
  constexpr unsigned kNeeded =
      bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B;
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  __cpuid(1, eax, ebx, ecx, edx);
  if ((ecx & kNeeded) == kNeeded) return;
  std::fputs(
      "Bromo needs a processor with x86-64-v2 (SSE4.2 and POPCNT), and this one lacks it.\n"
      "In a virtual machine, choose a newer CPU model, such as \"host\".\n",
      stderr);
  _exit(1);
}

}  // namespace
}  // namespace bromo::x64
