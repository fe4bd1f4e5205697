#include "code/installer.h"

#include <algorithm>
#include <cstring>

#include "code/code_listing.h"
#include "code/keepers.h"
#include "code/registry.h"
#include "code/space_budget.h"
#include "heap/barriers.h"
#include "target/code_patching.h"
#include "target/target_description.h"
#include "threads/safepoint.h"
#include "threads/stubs.h"
#include "threads/tool_hooks.h"

namespace bromo::code {
namespace {

// Lays tables out one after another. With no block it only measures them.
class BlockLayout {
 public:
  explicit BlockLayout(Address block) : block_{block} {}

  size_t size() const { return size_; }

  template <typename T>
  std::span<T> reserve(size_t count, size_t alignment = alignof(T)) {
    const size_t offset = align_up(size_, alignment);
    size_ = offset + count * sizeof(T);
    return {at_address<T>(block_ + offset), count};
  }

  template <typename T>
  std::span<T> copy(std::span<const T> source) {
    const std::span<T> target = reserve<T>(source.size());
    if (block_ != 0) std::copy(source.begin(), source.end(), target.begin());
    return target;
  }

 private:
  Address block_;
  size_t size_ = sizeof(Code);
};

Code lay_out(const Blueprint& blueprint, Address block) {
  BlockLayout layout{block};
  Code code{.kind = blueprint.kind,
            .tier = blueprint.tier,
            .method = blueprint.method,
            .osr_bci = blueprint.osr_bci,
            .frame_bytes = blueprint.frame_bytes};
  code.constants = layout.reserve<Ref>(blueprint.constants.size());
  code.instructions = layout.reserve<uint8_t>(blueprint.instructions->offset(),
                                              target_description().entry_alignment);
  layout.reserve<uint8_t>(kPatchedCallBytes);  // For a site at the very end.
  code.sites = layout.copy(blueprint.sites);
  code.scopes = layout.copy(blueprint.scopes);
  code.origins = layout.copy(blueprint.origins);
  code.jump_table = layout.copy(blueprint.jump_table);
  code.direct_calls = layout.copy(blueprint.direct_calls);
  code.dependencies = layout.copy(blueprint.dependencies);
  code.classes = layout.copy(blueprint.classes);
  code.descriptions = layout.copy(blueprint.descriptions);
  code.name = std::span<const char>{layout.copy<char>(blueprint.name)};
  code.block_bytes = static_cast<uint32_t>(layout.size());
  return code;
}

void map_granules(const Code& code, Link<Code> value) {
  const size_t offset = address_of(&code) - address_space.code_space;
  std::fill(
      address_space.code_by_granule + (offset >> kCodeGranuleShift),
      address_space.code_by_granule + ((offset + code.block_bytes - 1) >> kCodeGranuleShift) + 1,
      value);
}

bool is_published(const Code& code) { return is_flushed(code.start(), code.instructions.size()); }

Code* place(const Blueprint& blueprint) {
  const Address block = allocate_block(Space::kCode, lay_out(blueprint, 0).block_bytes);
  if (block == 0) return nullptr;
  Code* code = new (at_address<void>(block)) Code{lay_out(blueprint, block)};
  for (size_t i = 0; i < blueprint.constants.size(); ++i) {
    code->constants[i] = blueprint.constants[i].peek();
  }
  blueprint.instructions->copy_to(code->start(), address_of(code->constants.data()));
  BROMO_ASSERT(is_published(*code));
  map_granules(*code, code);
  return code;
}

bool sites_can_be_patched(const Code& code) {
  return std::adjacent_find(code.sites.begin(), code.sites.end(), [](const Site& a, const Site& b) {
           return a.pc_offset + kPatchedCallBytes > b.pc_offset;
         }) == code.sites.end();
}

bool dependencies_hold(const Code& code) {
  return std::all_of(code.dependencies.begin(), code.dependencies.end(),
                     [](const Dependency& each) { return *each.word == each.expected; });
}

void redirect_call(const Code& caller, uint32_t return_offset, Address target) {
  const Address return_pc = caller.start() + return_offset;
  retarget_call(return_pc, target);
  flush_code(return_pc - kPatchedCallBytes, kPatchedCallBytes);
}

void enrol(Registry& tables, Code& code) {
  tables.all.push_back(&code);
  tables.recent[tables.install_count++ % Registry::kRecentCount] = &code;
  if (!code.constants.empty()) {
    code.has_movable_constants = true;
    tables.with_movable_constants.push_back(&code);
  }
  for (const Dependency& dependency : code.dependencies) {
    tables.dependents[dependency.word.bits()].push_back(&code);
  }
  for (const auto& [pc_offset, callee] : code.direct_calls) {
    redirect_call(code, pc_offset, callee->entry);
    std::vector<Code*>& callers = tables.direct_callers[callee.bits()];
    if (callers.empty() || callers.back() != &code) callers.push_back(&code);
  }
}

// Retired callers still run. Invalidated ones never call again, and their patches must stay.
void set_entry(Method& method, Address entry) {
  if (method.entry == entry) return;
  store_release(method.entry, entry);
  const auto callers = registry().direct_callers.find(Link{&method}.bits());
  if (callers == registry().direct_callers.end()) return;
  for (const Code* caller : callers->second) {
    if (caller->state == CodeState::kInvalidated) continue;
    for (const auto& [pc_offset, callee] : caller->direct_calls) {
      if (callee == &method) redirect_call(*caller, pc_offset, entry);
    }
  }
  synchronize_contexts();
}

void choose_entry(Method& method) {
  if (method.replacement != nullptr) return set_entry(method, stubs.forward_to_replacement);
  if (method.probes != nullptr) return set_entry(method, stubs.interpret);
  const Code* best =
      method.optimized_code != nullptr ? method.optimized_code : method.baseline_code;
  const Address uncompiled = method.is_native() ? stubs.link_native : stubs.interpret;
  set_entry(method, best != nullptr ? best->start() : uncompiled);
}

// The code may have been entered since marking looked at the stacks.
void set_retired(Code& code) {
  code.state = CodeState::kRetired;
  if ((heap::barrier_state.armed & (kMarkingBarrier | kClearingBarrier)) != 0) {
    store_relaxed(code.is_on_stack, true);
  }
}

void attach_to_method(Code& code) {
  BROMO_ASSERT(is_published(code));
  Method& method = *code.method;
  if (code.osr_bci != kNotOsr) {
    code.next_osr = method.osr_code;
    store_release(method.osr_code, &code);
    return;
  }
  Link<Code>& link =
      code.kind == CodeKind::kOptimized ? method.optimized_code : method.baseline_code;
  if (link != nullptr) set_retired(*link);
  store_release(link, &code);
  choose_entry(method);
}

void detach_from_method(Code& code) {
  Method& method = *code.method;
  if (code.osr_bci != kNotOsr) {
    Link<Code>* link = &method.osr_code;
    while (*link != &code) link = &(*link)->next_osr;
    store_release(*link, code.next_osr);
    return;
  }
  store_relaxed(code.kind == CodeKind::kOptimized ? method.optimized_code : method.baseline_code,
                {});
  choose_entry(method);
}

}  // namespace

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void free_code(Code& code) {
  BROMO_ASSERT(is_published(code));  // Nor has anything been patched since without that.
  notify_tools(tool_hooks.code_freed, code);
  forget_keeper(code);
  map_granules(code, {});
  free_block(Space::kCode, address_of(&code), code.block_bytes);
}

Code& install_stub(CodeKind kind, std::string_view name, const CodeBuffer& instructions) {
  Code* code = place({.kind = kind, .instructions = &instructions, .name = name});
  if (code == nullptr) exit_for_lack_of_memory("the VM's own code");
  list_code(*code);
  notify_tools(tool_hooks.code_installed, *code);
  return *code;
}

Code* try_install_stub(std::string_view name, const CodeBuffer& instructions) {
  if (used_bytes(Space::kCode) > limit_for_foreign_stubs() || !can_grow(Space::kCode))
    return nullptr;
  Code* code = place({.kind = CodeKind::kStub, .instructions = &instructions, .name = name});
  if (code != nullptr) list_code(*code);
  return code;
}

void free_stub(Code& stub) { free_code(stub); }

Code* install(const Blueprint& blueprint) {
  if (blueprint.kind != CodeKind::kNativeWrapper && !can_grow(Space::kCode)) return nullptr;
  Code* code = place(blueprint);
  if (code == nullptr) return nullptr;
  BROMO_ASSERT(sites_can_be_patched(*code));
  list_code(*code);

  Registry& tables = registry();
  const MutexLock lock{tables.mutex};
  if (!dependencies_hold(*code)) {
    free_code(*code);
    return nullptr;
  }
  // Two threads may compile a method at once. Baseline code and wrappers are never replaced: see
  // code_roots.h.
  if (code->kind != CodeKind::kOptimized && code->method->baseline_code != nullptr) {
    free_code(*code);
    return blueprint.method->baseline_code;
  }
  enrol(tables, *code);
  attach_to_method(*code);
  notify_tools(tool_hooks.code_installed, *code);
  return code;
}

bool retire(Code& code) {
  const MutexLock lock{registry().mutex};
  if (code.state != CodeState::kInUse) return false;
  set_retired(code);
  detach_from_method(code);
  return true;
}

// Every frame of the code is stopped at a site and will run nothing before that site's next
// instruction, so it does not matter what else a patch overwrites.
void invalidate(Code& code) {
  BROMO_ASSERT(world_is_stopped() && code.kind == CodeKind::kOptimized);
  if (code.state == CodeState::kInvalidated) return;
  retire(code);
  code.state = CodeState::kInvalidated;
  for (const Site& site : code.sites) {
    patch_call(code.start() + site.pc_offset, stubs.deoptimize_invalidated);
  }
  publish_code(code.start(), code.instructions.size() + kPatchedCallBytes);
}

void refresh_entry(Method& method) {
  const MutexLock lock{registry().mutex};
  choose_entry(method);
}

void bypass_code(Method& method) {
  const MutexLock lock{registry().mutex};
  set_entry(method, stubs.interpret);
}

Code* find_osr_code(const Method& method, Bci bci) {
  Code* code = load_acquire(method.osr_code);
  while (code != nullptr && code->osr_bci != static_cast<int32_t>(bci)) {
    code = load_acquire(code->next_osr);
  }
  return code;
}

Address implicit_null_target(Address pc) {
  const Code* code = code_at(pc);
  if (code == nullptr || code->kind != CodeKind::kOptimized) return 0;
  return code->jump_target(static_cast<uint32_t>(pc - code->start()));
}

void for_each_code(FunctionRef<void(Code&)> visit) {
  const MutexLock lock{registry().mutex};
  for (Code* code : registry().all) visit(*code);
}

void for_each_recent_code(FunctionRef<void(const Code&)> visit) {
  const Registry& tables = registry();
  for (size_t age = 1; age <= Registry::kRecentCount; ++age) {
    const Code* code = tables.recent[(tables.install_count - age) % Registry::kRecentCount];
    if (code != nullptr) visit(*code);
  }
}

}  // namespace bromo::code
