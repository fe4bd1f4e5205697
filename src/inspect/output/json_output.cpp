// The only file that includes the JSON library, which is slow to compile.
#include <nlohmann/json.hpp>

#include "base/format.h"
#include "base/printable.h"
#include "inspect/output/output.h"

// The library's own macro also makes a reader, for which there is no use.
#define BROMO_JSON(Type, ...)                                                         \
  static void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))          \
  }

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& value, const std::optional<T>& optional) {
    if (optional) value = *optional;
  }
};

// NOLINTBEGIN(misc-use-anonymous-namespace): they are found by the namespaces of their arguments.
namespace bromo::heapwalk {

BROMO_JSON(HistogramRow, name, module, instances, bytes)
BROMO_JSON(Histogram, classes, instances, bytes)
BROMO_JSON(LockUse, relation, address, type)
BROMO_JSON(NamedValue, name, value)
BROMO_JSON(DumpedFrame, place, bci, tier, is_inlined, locks, locals)
BROMO_JSON(DumpedThread, name, id, os_id, is_daemon, is_virtual, mounted_id, state, native_frames,
           frames, other_locks, notes)
BROMO_JSON(DeadlockLink, thread, thread_id, lock)
BROMO_JSON(ThreadDump, threads, deadlocks)

}  // namespace bromo::heapwalk

namespace bromo::pages {

static void to_json(nlohmann::json& json, const StackTree::Node& node) {
  json = {node.parent, node.name};
}
static void to_json(nlohmann::json& json, const StackTree& tree) {
  json = {{"names", tree.names()}, {"nodes", tree.nodes()}};
}

}  // namespace bromo::pages

namespace bromo::inspect {

BROMO_JSON(RetainedNode, description, held_by, address, objects, shallow_bytes, retained_bytes,
           children)
BROMO_JSON(PathStep, via, description, address, skipped_before)
BROMO_JSON(Path, objects, steps)
BROMO_JSON(Paths, objects, paths)
BROMO_JSON(FieldRow, offset, type, name, value)
BROMO_JSON(ObjectHeader, header, class_id, collector_bits, hash, lock)

static void to_json(nlohmann::json& json, const ObjectDetails& object) {
  json = {{"description", object.description},
          {"address", object.address},
          {"bytes", object.bytes},
          {"type", object.type},
          {"fields", object.fields},
          {"omitted_elements", object.omitted_elements}};
  if (object.header) json.update(*object.header);
}

BROMO_JSON(RegionRow, start, kind, used_bytes, live_bytes)
BROMO_JSON(MemoryUse, name, bytes)
BROMO_JSON(RegionMap, phase, region_bytes, max_heap_bytes, regions, outside_heap, resident_bytes)
BROMO_JSON(CodeDetails, name, start, bytes, inlined, listing)
BROMO_JSON(CallMap, bci, line, slots)
BROMO_JSON(MethodDetails, name, tier, deoptimizations, maps, code)
BROMO_JSON(Methods, methods)
BROMO_JSON(Suspect, kind, summary, contents, bytes, path)
BROMO_JSON(Suspects, suspects)
BROMO_JSON(Amount, objects, bytes)
BROMO_JSON(Change, name, before, after)
BROMO_JSON(Comparison, total, holders, classes)
BROMO_JSON(BrowsedField, name, value, address, retained_bytes)
BROMO_JSON(BrowsedObject, address, description, bytes, retained_bytes, fields, omitted_elements)
BROMO_JSON(Report, target, suspects, retained, objects, classes, regions, threads)

// There may be millions, so they have no names for their members.
static void to_json(nlohmann::json& json, const Sample& sample) {
  json = {sample.slice, sample.stack, sample.thread, sample.weight};
}

BROMO_JSON(SampledProfile, name, unit, samples)
BROMO_JSON(LockWait, first, last, stack, thread, owner, count, nanos, longest_nanos)
BROMO_JSON(CpuLoad, slice, process, machine)
BROMO_JSON(HeapUse, slice, least_used, most_used, committed)
BROMO_JSON(Pauses, slice, count, nanos, longest_nanos, cause)
BROMO_JSON(Timeline, file, vm, command, start_millis, slice_nanos, slice_count, stacks, profiles,
           locks, cpu, heap, pauses)
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

// Addresses are written as the other commands take them.
void normalize(nlohmann::json& value) {
  if (value.is_string()) value = to_standard_utf8(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (nlohmann::json& member : value) normalize(member);
  for (const char* key : {"address", "start"}) {
    if (value.contains(key)) value[key] = format("{:#x}", value[key].get<Address>());
  }
}

std::string serialize(nlohmann::json value, const heapwalk::Caveats& caveats) {
  value["caveats"] = caveats;
  normalize(value);
  return value.dump(-1, ' ', /*ensure_ascii=*/true) + '\n';
}

}  // namespace

template <typename Result>
std::string encode_json(const Result& result, const heapwalk::Caveats& caveats) {
  return serialize(result, caveats);
}

template std::string encode_json(const heapwalk::ThreadDump&, const heapwalk::Caveats&);
template std::string encode_json(const heapwalk::Histogram&, const heapwalk::Caveats&);
template std::string encode_json(const RetainedNode&, const heapwalk::Caveats&);
template std::string encode_json(const Paths&, const heapwalk::Caveats&);
template std::string encode_json(const ObjectDetails&, const heapwalk::Caveats&);
template std::string encode_json(const RegionMap&, const heapwalk::Caveats&);
template std::string encode_json(const Methods&, const heapwalk::Caveats&);
template std::string encode_json(const Suspects&, const heapwalk::Caveats&);
template std::string encode_json(const Comparison&, const heapwalk::Caveats&);
template std::string encode_json(const Timeline&, const heapwalk::Caveats&);
template std::string encode_json(const Report&, const heapwalk::Caveats&);

}  // namespace bromo::inspect
