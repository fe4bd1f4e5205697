#include "layout/code/code_listing.h"

#include "base/format.h"
#include "layout/code/site_description.h"
#include "target/disassembler.h"

namespace bromo {
namespace {

std::string describe_site(const Code& code, const Site& site) {
  std::string text = site.deopt_reason == DeoptReason::kNone
                         ? ""
                         : format("{} ", deopt_reason_name(site.deopt_reason));
  for (uint32_t index = site.scope; index != Scope::kOutermost; index = code.scopes[index].caller) {
    const Scope& scope = code.scopes[index];
    text +=
        format("{}{}@{}", index == site.scope ? "" : " in ", scope.method->name->text(), scope.bci);
  }
  text += ", references {";
  for_each_reference_word(code, site, [&](uint32_t word) { text += format(" fp-{}", word * 8); });
  if (site.reference_registers != 0) text += format(" registers {:#x}", site.reference_registers);
  text += " }";
  if (site.landing_pad != 0) text += format(", pad {:#x}", code.start() + site.landing_pad);
  return text;
}

}  // namespace

std::string list_instructions(const Code& code) {
  const std::span<const uint8_t> bytes = code.instructions.span();
  const auto comment = [&](uint32_t offset) {
    const uint32_t end =
        offset + disassemble_one(bytes.subspan(offset), code.start() + offset).length;
    const Site* site = code.site_at(code.start() + end);
    if (site != nullptr) return describe_site(code, *site);
    const bool may_fault = code.kind == CodeKind::kOptimized && code.jump_target(offset) != 0;
    return std::string{may_fault ? "null check" : ""};
  };
  return disassemble(bytes, code.start(), comment);
}

}  // namespace bromo
