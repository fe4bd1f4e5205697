// Disassembly through Zydis.
#include "target/disassembler.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>

#include "base/format.h"

namespace bromo {
namespace {

using Decoder = decltype(&ZydisDisassembleIntel);

// The version is that of the header: the result's layout changes between minor versions.
Decoder load_decoder() {
  const std::string name = format("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION),
                                  ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return nullptr;
  return reinterpret_cast<Decoder>(dlsym(library, "ZydisDisassembleIntel"));
}

}  // namespace

DisassembledInstruction disassemble_one(std::span<const uint8_t> code, Address address) {
  static const Decoder decode = load_decoder();
  ZydisDisassembledInstruction instruction;
  if (decode != nullptr && ZYAN_SUCCESS(decode(ZYDIS_MACHINE_MODE_LONG_64, address, code.data(),
                                               code.size(), &instruction))) {
    return {instruction.text, instruction.info.length};
  }
  return {format("db {:#04x}", code.front()), 1};
}

}  // namespace bromo
