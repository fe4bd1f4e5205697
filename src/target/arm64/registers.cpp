#include "target/arm64/registers.h"

#include <array>

namespace bromo::arm64 {
namespace {

constexpr auto names_with(char letter) {
  std::array<std::array<char, 4>, 32> names{};
  for (size_t i = 0; i < names.size(); ++i) {
    const auto digit = [](size_t value) { return static_cast<char>('0' + value); };
    names[i] = i < 10 ? std::array{letter, digit(i), '\0', '\0'}
                      : std::array{letter, digit(i / 10), digit(i % 10), '\0'};
  }
  return names;
}

}  // namespace

const char* name_of(Register reg) {
  static constexpr auto kNames = names_with('x');
  return reg == sp ? "sp" : reg == zr ? "xzr" : kNames[static_cast<size_t>(reg)].data();
}

const char* name_of(FloatRegister reg) {
  static constexpr auto kNames = names_with('v');
  return kNames[static_cast<size_t>(reg)].data();
}

}  // namespace bromo::arm64
