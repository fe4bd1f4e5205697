// The verifier, and then every analysis that trusts what it has accepted.
#include "classfile/verify/verifier.h"

#include <algorithm>
#include <deque>

#include "classfile/analysis/code_equivalence.h"
#include "classfile/analysis/liveness.h"
#include "classfile/analysis/monitor_balance.h"
#include "classfile/analysis/null_pointer_message.h"
#include "classfile/analysis/reference_map.h"
#include "classfile/format/parser.h"
#include "fuzzers/fuzzer.h"

namespace bromo::fuzzers {
namespace {

using namespace classfile;

constexpr std::string_view kObject = "java/lang/Object";
constexpr std::string_view kThrowable = "java/lang/Throwable";
// Each of these takes time in proportion to the method and its frame, so a large frame gets one.
constexpr uint32_t kQueriesPerMethod = 16;
constexpr uint32_t kLargeFrameSlots = 512;

// A class's name says what it is, so a mutation of the name changes that.
class NamedHierarchy final : public ClassHierarchy {
 public:
  NamedHierarchy(std::string_view name, std::string_view super) : super_{super} { load(name); }

  ClassToken current() override { return ClassToken{1}; }
  bool is_current_hidden() override { return names_.front().ends_with("Hidden"); }
  ClassToken load(std::string_view name) override {
    if (name.ends_with('?') && name != super_ && !names_.empty()) return ClassToken::kNone;
    const auto index = static_cast<size_t>(std::ranges::find(names_, name) - names_.begin());
    if (index == names_.size()) names_.emplace_back(name);
    return ClassToken{index + 1};
  }
  ClassToken superclass(ClassToken type) override {
    if (name(type) == kObject) return ClassToken::kNone;
    if (type == current()) return load(super_);
    return load(name(type).ends_with("Exception") ? kThrowable : kObject);
  }
  std::string_view name(ClassToken type) override { return names_.at(raw(type) - 1); }
  bool is_interface(ClassToken type) override { return name(type).ends_with("Shape"); }
  bool is_protected_elsewhere(ClassToken /*type*/, std::string_view member,
                              std::string_view /*descriptor*/) override {
    return member == "clone";
  }

 private:
  std::string_view super_;
  std::deque<std::string> names_;
};

void query(Arena& arena, const ControlFlow& flow, const Liveness& liveness, Bci bci) {
  const MethodBody& body = flow.method();
  const uint32_t depth = flow.stack_depth_at(bci);
  BROMO_CHECK(depth <= body.code.max_stack);
  liveness.live_at(bci).for_each([&](uint32_t slot) { BROMO_CHECK(slot < body.code.max_locals); });
  touch(null_pointer_message(body, bci).value_or(""));
  // With subroutines, the map depends on return addresses that only a run would have.
  if (flow.has_subroutines()) return;
  const ReferenceMap map = reference_map_at(arena, body, bci, [](uint32_t) { return 0; });
  BROMO_CHECK(map.stack_depth == depth);
  map.references.for_each([&](uint32_t slot) { BROMO_CHECK(slot < body.code.max_locals + depth); });
}

void analyse(const ClassFile& file, const MethodInfo& method) {
  Arena arena;
  MethodBody body = file.body(method);
  body.keeps_named_locals = body.code.max_stack % 2 != 0;
  const ControlFlow flow{arena, body};
  const Liveness liveness{arena, flow};
  const bool is_balanced = has_balanced_monitors(arena, flow);
  BROMO_CHECK(is_balanced || flow.has_monitors());
  const CodeSource source{body.code, body.pool, file.attributes()};
  static_cast<void>(is_equivalent(source, source));

  const bool is_large = uint32_t{body.code.max_locals} + body.code.max_stack > kLargeFrameSlots;
  const size_t stride = 1 + body.code.bytecode.size() / (is_large ? 1 : kQueriesPerMethod);
  size_t next = 0;
  for (const Instruction instruction : BytecodeStream{body.code.bytecode}) {
    if (instruction.bci() < next || !flow.block_at(instruction.bci()).is_reachable) continue;
    query(arena, flow, liveness, instruction.bci());
    next = instruction.bci() + stride;
  }
}

}  // namespace

void try_input(Input input) {
  ClassFile file;
  if (parse(input, {}, file) || file.super_class == 0) return;
  const std::string_view super = file.pool().class_name(file.super_class);
  // The linker refuses a class that is its own ancestor.
  if (file.name() == super || file.name() == kObject || file.name() == kThrowable) return;
  NamedHierarchy hierarchy{file.name(), super};
  if (verify(file, hierarchy)) return;
  for (const MethodInfo& method : file.methods) {
    if (method.code_offset != 0) analyse(file, method);
  }
}

}  // namespace bromo::fuzzers
