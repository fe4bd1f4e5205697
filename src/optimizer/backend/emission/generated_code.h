// What the backend makes of a graph.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "code/installer.h"
#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

struct GeneratedCode {
  // For code::install. The blueprint refers to this object and to the graph.
  code::Blueprint blueprint(const Graph& graph) const;
  // The disassembly of the installed code, with its blocks and sites.
  std::string listing(const Code& installed) const;

  struct BlockStart {
    uint32_t offset;
    uint32_t id;  // In the graph.
    float frequency;
  };

  std::shared_ptr<const CodeBuffer> instructions;
  uint32_t frame_bytes = 0;
  uint32_t data_offset = 0;          // Where literals and switch tables follow the instructions.
  uint32_t armed_offset = 0;         // Where the second version starts, if there are two.
  std::vector<Handle> constants;     // Those of Graph::objects that the code needs.
  std::vector<Link<Class>> classes;  // Graph::classes, and any more that descriptions name.
  std::vector<Site> sites;
  std::vector<Scope> scopes;
  std::vector<Origin> origins;
  std::vector<uint8_t> descriptions;
  std::vector<JumpTableEntry> jump_table;
  std::vector<DirectCallSite> direct_calls;
  std::vector<BlockStart> block_starts;
};

}  // namespace bromo::optimizer
