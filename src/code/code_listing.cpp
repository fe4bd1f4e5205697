#include "code/code_listing.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/format.h"
#include "base/options.h"
#include "layout/site_description.h"
#include "target/disassembler.h"

namespace bromo::code {
namespace {

// `perf` looks for exactly this name. Anyone can write to its folder, so links are not followed.
std::FILE* open_perf_map() {
  const std::string path = format("/tmp/perf-{}.map", getpid());
  unlink(path.c_str());
  std::FILE* file = fdopen(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "w");
  if (file == nullptr) print(stderr, "Bromo: cannot create {}\n", path);
  return file;
}

std::string describe_site(const Code& code, const Site& site) {
  std::string text =
      site.surprise == Surprise::kNone ? "" : format("{} ", surprise_name(site.surprise));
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

void print_assembly(const Code& code) {
  const std::span<const uint8_t> bytes = code.instructions.span();
  const auto comment = [&](uint32_t offset) {
    const uint32_t end =
        offset + disassemble_one(bytes.subspan(offset), code.start() + offset).length;
    const Site* site = code.site_at(code.start() + end);
    if (site != nullptr) return describe_site(code, *site);
    const bool may_fault = code.kind == CodeKind::kOptimized && code.jump_target(offset) != 0;
    return std::string{may_fault ? "null check" : ""};
  };
  print(stdout, "{}, {} bytes:\n{}\n", code.display_name(), bytes.size(),
        disassemble(bytes, code.start(), comment));
}

}  // namespace

void list_code(const Code& code) {
  if (options().perf_map) {
    static std::FILE* const map = open_perf_map();
    if (map != nullptr) {
      print(map, "{:x} {:x} {}\n", code.start(), code.instructions.size(), code.display_name());
    }
  }
  const std::string& pattern = options().print_assembly;
  if (pattern.empty()) return;
  if (code.method != nullptr ? code.method->matches(pattern) : pattern == code.display_name()) {
    print_assembly(code);
  }
}

}  // namespace bromo::code
