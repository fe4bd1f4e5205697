#include "inspect/vm/method_details.h"

#include <set>

#include "base/format.h"
#include "classfile/analysis/control_flow.h"
#include "classfile/analysis/reference_map.h"
#include "heapwalk/thread_dump.h"
#include "heapwalk/threads/intact_code.h"
#include "layout/code/code_listing.h"

namespace bromo::inspect {
namespace {

bool is_named(const Method& method, std::string_view pattern) {
  if (pattern.find(method.name->text()) == std::string_view::npos) return false;
  std::string name = "." + method.full_name();
  if (pattern.find('(') == std::string_view::npos)
    name.resize(name.size() - method.descriptor->length());
  return name.ends_with(format(".{}", pattern));
}

std::vector<std::string> inlining_tree(const Code& code) {
  // Each is the calls that lead to an inlined method, so sorting puts them in the tree's order.
  std::set<std::vector<std::pair<Bci, const Method*>>> chains;
  for (const Scope& innermost : code.scopes) {
    std::vector<std::pair<Bci, const Method*>> chain;
    for (const Scope* scope = &innermost;
         scope->caller < code.scopes.size() && chain.size() < code.scopes.size();) {
      const Scope& caller = code.scopes[scope->caller];
      chain.emplace(chain.begin(), Bci{caller.bci}, scope->method);
      scope = &caller;
    }
    if (!chain.empty()) chains.insert(chain);
  }
  std::vector<std::string> lines;
  for (const auto& chain : chains) {
    lines.push_back(format("{:{}}@{} {}", "", 2 * (chain.size() - 1), chain.back().first,
                           chain.back().second->full_name()));
  }
  return lines;
}

// With subroutines, a map depends on the frame as well.
std::vector<CallMap> call_maps(const Method& method) {
  std::vector<CallMap> maps;
  const classfile::MethodBody body = method.body();
  Arena arena;
  const classfile::ControlFlow flow{arena, body};
  if (flow.has_subroutines()) return maps;
  for (const classfile::Instruction instruction : classfile::BytecodeStream{body.code.bytecode}) {
    const Bci bci = instruction.bci();
    if (is_invoke(instruction.opcode()) && flow.block_at(bci).is_reachable) {
      maps.push_back({bci, body.code.line_number(body.pool, bci)});
    }
  }
  for (CallMap& map : maps) {
    Arena scratch;
    reference_map_at(scratch, body, map.bci, [](uint32_t) {
      return 0;
    }).references.for_each([&](uint32_t slot) { map.slots.push_back(slot); });
  }
  return maps;
}

MethodDetails read_method(const Method& method) {
  const Code* entered =
      method.optimized_code != nullptr ? method.optimized_code : method.baseline_code;
  const char* tier = entered != nullptr     ? heapwalk::tier_name(entered->kind)
                     : method.is_abstract() ? "abstract"
                     : method.is_native()   ? "native"
                                            : "interpreted";
  MethodDetails details{method.full_name(), tier, method.deoptimization_count};
  if (method.bytecode != nullptr && heapwalk::has_intact_code(method))
    details.maps = call_maps(method);

  const auto add = [&](const Code& code) {
    details.code.push_back({code.display_name(), code.start(), code.instructions.size(),
                            inlining_tree(code), list_instructions(code)});
  };
  if (entered != nullptr) add(*entered);
  for (const Code* code = method.osr_code; code != nullptr; code = code->next_osr) add(*code);
  return details;
}

}  // namespace

std::vector<MethodDetails> read_methods(heapwalk::Snapshot& snapshot, std::string_view pattern) {
  std::vector<MethodDetails> methods;
  snapshot.heap.classes.for_each_loaded([&](const Class& type) {
    const bool is_read = snapshot.memory.attempt([&] {
      for_each_declared_method(type, [&](Method& method) {
        if (is_named(method, pattern)) methods.push_back(read_method(method.current()));
      });
    });
    if (!is_read)
      snapshot.caveats.push_back(format("The methods of {} are damaged.", type.external_name()));
  });
  std::ranges::sort(methods, {}, &MethodDetails::name);
  return methods;
}

}  // namespace bromo::inspect
