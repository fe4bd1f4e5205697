#include "target/disassembler.h"

#include "base/format.h"

namespace bromo {

std::string disassemble(std::span<const uint8_t> code, Address address,
                        FunctionRef<std::string(uint32_t offset)> comment) {
  std::string listing;
  for (uint32_t offset = 0; offset < code.size();) {
    const auto [text, length] = disassemble_one(code.subspan(offset), address + offset);
    const std::string note = comment(offset);
    listing += note.empty() ? format("  {:#x}  {}\n", address + offset, text)
                            : format("  {:#x}  {:44} ; {}\n", address + offset, text, note);
    offset += length;
  }
  return listing;
}

std::string disassemble(std::span<const uint8_t> code, Address address) {
  return disassemble(code, address, [](uint32_t) { return std::string{}; });
}

}  // namespace bromo
