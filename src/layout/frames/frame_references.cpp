// Finds the references in a frame: from its site if it is optimized, else from its bytecode.
#include <bit>

#include "base/arena.h"
#include "base/log/log.h"
#include "classfile/analysis/reference_map.h"
#include "classfile/bytecode_stream.h"
#include "layout/code/site_description.h"
#include "layout/frames/frame_walker.h"
#include "layout/metadata/metadata_arena.h"

namespace bromo {

// The slots that hold references in a template frame at one position.
struct TemplateFrameMap {
  Link<TemplateFrameMap> next;
  uint32_t position;
  LinkSpan<uint32_t> slots;
};

namespace {

using Visitor = FunctionRef<void(Ref&)>;

// A reference is the low half of its word.
Ref& reference_in(uint64_t& word) { return reinterpret_cast<Ref&>(word); }

const TemplateFrameMap* find_cached_map(const TemplateFrame& header) {
  const TemplateFrameMap* map = load_acquire(header.method->frame_maps);
  while (map != nullptr && map->position != header.position) map = map->next;
  return map;
}

// If there is no metadata room, the map is not cached, and is computed each time.
void cache_map(const TemplateFrame& header, std::span<const uint32_t> slots) {
  Method& method = *header.method;
  MetadataArena& arena = *method.keeper().arena;
  auto* map = arena.make<TemplateFrameMap>();
  if (map == nullptr || !arena.copy_array(map->slots, slots)) return;
  map->position = header.position;
  do {
    map->next = load_relaxed(method.frame_maps);
  } while (!compare_and_set(method.frame_maps, map->next, map));
}

std::span<const uint32_t> compute_reference_slots(Arena& arena, const Frame& frame) {
  const TemplateFrame& header = frame.header();
  const Method& method = *header.method;
  const classfile::MethodBody body = method.body();
  const classfile::ReferenceMap map = classfile::reference_map_at(
      arena, body, header.bci(),
      [&](uint32_t slot) { return static_cast<int32_t>(frame.slot(slot)); });

  uint32_t end = body.code.max_locals + map.stack_depth;
  if (header.is_calling()) {
    end -= classfile::stack_effect(body.pool, {body.code.bytecode, header.bci()}).pops;
  }
  const std::span<uint32_t> slots = arena.make_array<uint32_t>(end);
  size_t count = 0;
  map.references.for_each([&](uint32_t slot) {
    if (slot < end) slots[count++] = slot;
  });
  if (!map.depends_on_frame && !address_space.is_copy) cache_map(header, slots.first(count));
  return slots.first(count);
}

// Calls `visit(place, number, reference)`, where `place` and `number` name the word for the log.
template <typename Visit>
void visit_words(const Frame& frame, const Visit& visit) {
  if (frame.kind == FrameKind::kTemplate) {
    Arena arena;
    const TemplateFrameMap* map = find_cached_map(frame.header());
    for (const uint32_t slot :
         map != nullptr ? map->slots.span() : compute_reference_slots(arena, frame)) {
      visit("slot", slot, reference_in(frame.slot(slot)));
    }
  } else if (frame.kind == FrameKind::kOptimized) {
    for_each_reference_word(*frame.code, *frame.site, [&](uint32_t word) {
      visit("word", word, *at_address<Ref>(frame.fp - Address{word} * kSlotBytes));
    });
    for (uint32_t rest = frame.site->reference_registers; rest != 0; rest &= rest - 1) {
      const auto number = static_cast<uint32_t>(std::countr_zero(rest));
      visit("register", number, reference_in(frame.registers->general[number]));
    }
  }
}

void visit_and_log(const Frame& frame, Visitor visit) {
  std::string map;
  std::string visits;
  visit_words(frame, [&](const char* place, uint32_t number, Ref& reference) {
    const Address before = reference.address();
    visit(reference);
    map += format("{}{} {}", map.empty() ? "" : ", ", place, number);
    visits += format("\n  {} {} at {:#x}: {:#x} -> {:#x}", place, number, address_of(&reference),
                     before, reference.address());
  });
  const std::string where =
      frame.kind == FrameKind::kOptimized
          ? format("{} +{:#x}", frame.code->display_name(), frame.site->pc_offset)
          : format("{} [{}] @{}", frame.header().method->full_name(),
                   frame.code->kind == CodeKind::kBaseline ? "baseline" : "interpreted",
                   frame.header().bci());
  log(LogTag::kRefMaps, "{} map {{{}}}{}", where, map, visits);
}

}  // namespace

bool list_reference_slots(const Frame& frame, Address base, std::vector<int32_t>& offsets) {
  visit_words(frame, [&](const char*, uint32_t, const Ref& slot) {
    offsets.push_back(static_cast<int32_t>(address_of(&slot) - base));
  });
  return frame.kind != FrameKind::kTemplate || find_cached_map(frame.header()) != nullptr;
}

void visit_references(const Frame& frame, Visitor visit) {
  if (frame.kind == FrameKind::kNative || frame.kind == FrameKind::kEntry) {
    if (frame.has_frozen_callees()) visit(ContinuationEntry::at(frame.fp).chunk);
    return;
  }
  if (log_enabled(LogTag::kRefMaps)) {
    visit_and_log(frame, visit);
  } else {
    visit_words(frame, [&](const char*, uint32_t, Ref& reference) { visit(reference); });
  }
}

}  // namespace bromo
