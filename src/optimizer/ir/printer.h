// The IR as text, for -XX:PrintIR and the golden tests.
#pragma once

#include <string>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

// Without names, nodes print as %id and blocks as bID.
struct PrintedNames {
  std::span<const std::string> nodes;  // By id; an empty or missing name falls back to the id.
  std::span<const std::string> blocks;
  bool is_detailed = true;  // Prints frequencies, and the methods of frame states.
};

std::string to_text(const Node& node, const PrintedNames& names = {});
std::string to_text(const Graph& graph, const PrintedNames& names = {});

}  // namespace bromo::optimizer
