#include "optimizer/backend/emission/generated_code.h"

#include <algorithm>

#include "target/disassembler.h"

namespace bromo::optimizer {

code::Blueprint GeneratedCode::blueprint(const Graph& graph) const {
  return {.kind = CodeKind::kOptimized,
          .instructions = instructions.get(),
          .method = graph.method,
          .osr_bci = graph.osr_bci,
          .frame_bytes = frame_bytes,
          .constants = constants,
          .sites = sites,
          .scopes = scopes,
          .origins = origins,
          .descriptions = descriptions,
          .jump_table = jump_table,
          .direct_calls = direct_calls,
          .dependencies = graph.dependencies,
          .classes = classes};
}

std::string GeneratedCode::listing(const Code& installed) const {
  const auto comment = [&](uint32_t offset) {
    std::string text = offset != 0 && offset == armed_offset ? "armed version: " : "";
    auto block = std::partition_point(block_starts.begin(), block_starts.end(),
                                      [&](const BlockStart& each) { return each.offset < offset; });
    for (; block != block_starts.end() && block->offset == offset; ++block) {
      text += format("b{} (frequency {:.3g}) ", block->id, block->frequency);
    }
    if (const Site* site = installed.site_at(installed.start() + offset)) {
      const Scope& scope = scopes[site->scope];
      text += format("after {} @ {}", scope.method->full_name(), scope.bci);
    }
    if (std::ranges::binary_search(direct_calls, offset, {}, &DirectCallSite::pc_offset))
      text += ", a direct call";
    return text;
  };
  return disassemble(installed.instructions.span().first(data_offset), installed.start(), comment);
}

}  // namespace bromo::optimizer
