// Disassembly through Capstone.
#include "target/disassembler.h"

#include <capstone/capstone.h>
#include <dlfcn.h>

#include "base/format.h"
#include "target/arm64/relocation_formats.h"

namespace bromo {
namespace {

class Capstone {
 public:
  // The version is that of the header: the result's layout changes between major versions.
  Capstone() : library_{dlopen(format("libcapstone.so.{}", CS_API_MAJOR).c_str(), RTLD_NOW)} {
    if (library_ != nullptr && find<cs_open>("cs_open")(CS_ARCH_ARM64, CS_MODE_ARM, &handle_) != 0)
      library_ = nullptr;
  }

  // Empty if it cannot be decoded.
  std::string text_of(std::span<const uint8_t> code, Address address) const {
    if (library_ == nullptr) return {};
    cs_insn instruction{};
    const uint8_t* next = code.data();
    size_t left = code.size();
    if (!find<cs_disasm_iter>("cs_disasm_iter")(handle_, &next, &left, &address, &instruction))
      return {};
    return format("{}{}{}", +instruction.mnemonic, instruction.op_str[0] == '\0' ? "" : " ",
                  +instruction.op_str);
  }

 private:
  template <auto kFunction>
  decltype(kFunction) find(const char* name) const {
    return reinterpret_cast<decltype(kFunction)>(dlsym(library_, name));
  }

  void* library_;
  csh handle_ = 0;
};

}  // namespace

DisassembledInstruction disassemble_one(std::span<const uint8_t> code, Address address) {
  if (address % arm64::kInstructionBytes != 0 || code.size() < arm64::kInstructionBytes)
    return {format(".byte {:#04x}", code.front()), 1};
  static const Capstone capstone;
  std::string text = capstone.text_of(code, address);
  if (text.empty()) text = format(".inst {:#010x}", arm64::instruction_at(address_of(code.data())));
  return {std::move(text), arm64::kInstructionBytes};
}

}  // namespace bromo
