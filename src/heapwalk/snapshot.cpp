#include "heapwalk/snapshot.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/format.h"

namespace bromo::heapwalk {

Snapshot::Snapshot(Memory& source)
    : memory{source}, heap{source, caveats}, threads{read_threads(source, heap, caveats)} {}

void Snapshot::read_heap() {
  heap.fetch_all();
  if (const size_t missing = heap.missing_regions(); missing != 0) {
    caveats.push_back(format("{} of the heap's regions, {} MB, are missing.", missing,
                             missing * kRegionBytes / kMiB));
  }

  const bool has_all_classes = heap.classes.for_each_loaded([&](const Class& type) {
    if (is_root_class(type)) roots.push_back({type.mirror, RootKind::kClass});
  });
  if (!has_all_classes) caveats.emplace_back("Some classes are damaged or missing.");
  for (uint32_t index = 0; index < threads.size(); ++index) {
    for (Root root : threads[index].find_roots(memory, caveats)) {
      root.owner = index;
      roots.push_back(root);
    }
  }
  read_root_tables();

  for (Root& root : roots) {
    const bool is_guess = root.kind == RootKind::kGuess;
    root.object = is_guess ? heap.resolve_guess(root.object) : heap.resolve(root.object);
  }
  std::erase_if(roots, [](const Root& root) { return root.object.is_null(); });
  std::ranges::sort(roots, {},
                    [](const Root& root) { return std::tuple{root.kind, root.owner, root.depth}; });
}

void Snapshot::read_root_tables() {
  constexpr size_t kMaxTables = 1000;  // More would be a cycle.
  for (const RootRecord* next = vm_descriptor().first_roots; next != nullptr;) {
    const auto table = memory.read_value(next);
    const auto count = table ? memory.read_value(table->slot_count) : std::nullopt;
    std::vector<Ref> slots;
    if (!count || root_tables.size() == kMaxTables ||
        !memory.read_array(table->slots, *count, slots)) {
      caveats.emplace_back("Global roots are missing, and so is what only they keep alive.");
      return;
    }
    const auto owner = static_cast<uint32_t>(root_tables.size());
    root_tables.emplace_back(table->name, strnlen(table->name, sizeof table->name));
    for (const Ref slot : slots) {
      if (!slot.is_null()) roots.push_back({slot, RootKind::kTable, owner});
    }
    next = table->next;
  }
}

}  // namespace bromo::heapwalk
