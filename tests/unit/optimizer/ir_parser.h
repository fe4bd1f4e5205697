// Reads the text that optimizer/ir/printer.h writes, so that tests can state a graph.
//
// Classes and members need no loader: `$List`, `List.size` and `call List.add` make them up on
// first use. `class Sub extends List` on a line of its own declares a subclass, and `final` after
// it a final one. `$[I` is an array class. A `%name = parameter ref #0 $List!` carries facts: the
// class, and with `!` that it is not null. `branch ... -> a, b @0.9` gives a's probability.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "optimizer/ir/graph.h"

namespace bromo::optimizer {

struct ParsedNames {
  std::vector<std::string> nodes;  // By id.
  std::vector<std::string> blocks;
};

// Fills the new `graph` and analyses it. Text that does not parse is fatal.
ParsedNames parse_ir(Graph& graph, std::string_view text);

}  // namespace bromo::optimizer
