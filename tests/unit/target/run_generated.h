// Runs what a test has generated, as a C function of up to six words.
#pragma once

#include <sys/mman.h>

#include <array>
#include <tuple>

#include "target/masm.h"

namespace bromo {

// The test's code finds its arguments in these, and leaves its result in kResultRegister.
inline constexpr Register kFirst = kCArgumentRegisters[0];
inline constexpr Register kSecond = kCArgumentRegisters[1];
inline constexpr Register kThird = kCArgumentRegisters[2];

// `emit` falls through, and `finish` emits what lies behind the function.
template <typename Generator = Masm>
uint64_t run_generated(std::array<uint64_t, 6> words, auto emit, auto finish) {
  Generator masm;
  masm.enter_frame_from_c();
  emit(masm);
  masm.move(Size::k64, kCResultRegister, kResultRegister);
  masm.return_to_c();
  finish(masm);

  void* code = mmap(nullptr, masm.offset(), PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  BROMO_CHECK(code != MAP_FAILED);
  masm.code().copy_to(address_of(code));
  using Function = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  const uint64_t result = std::apply(reinterpret_cast<Function>(code), words);
  munmap(code, masm.offset());
  return result;
}

uint64_t run_generated(std::array<uint64_t, 6> words, auto emit) {
  return run_generated(words, emit, [](Masm&) {});
}

}  // namespace bromo
