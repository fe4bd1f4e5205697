// The only file that includes the JSON library, which is slow to compile.
#include <nlohmann/json.hpp>

#include "base/format.h"
#include "base/printable.h"
#include "inspect/output.h"

// The library's own macro also makes a reader, for which there is no use.
#define BROMO_JSON(Type, ...)                                                         \
  static void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))          \
  }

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

namespace bromo::inspect {

BROMO_JSON(RetainedNode, description, held_by, address, objects, shallow_bytes, retained_bytes,
           children)
BROMO_JSON(PathStep, via, description, address, skipped_before)
BROMO_JSON(Path, objects, steps)
BROMO_JSON(Paths, objects, paths)
BROMO_JSON(FieldRow, offset, type, name, value)
BROMO_JSON(ObjectDetails, description, address, bytes, type, header, class_id, collector_bits, hash,
           lock, fields, omitted_elements)
BROMO_JSON(RegionRow, start, kind, used_bytes, live_bytes)
BROMO_JSON(MemoryUse, name, bytes)
BROMO_JSON(RegionMap, phase, region_bytes, max_heap_bytes, regions, outside_heap, resident_bytes)
BROMO_JSON(CodeDetails, name, start, bytes, inlined, listing)
BROMO_JSON(CallMap, bci, line, slots)
BROMO_JSON(MethodDetails, name, tier, deoptimizations, maps, code)
BROMO_JSON(Methods, methods)
BROMO_JSON(Suspect, holder, path)
BROMO_JSON(Report, target, suspects, retained, histogram, regions, threads)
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
template std::string encode_json(const Report&, const heapwalk::Caveats&);

}  // namespace bromo::inspect
