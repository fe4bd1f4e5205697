#include "inspect/vm/object_header.h"

#include "base/format.h"

namespace bromo::inspect {
namespace {

std::string describe_hash(Ref object) {
  switch (object.header().hash_state()) {
    case HashState::kNone: return "never taken";
    case HashState::kFromAddress: return "taken from its address";
    default:
      return format("stored, {:#x}",
                    object.field<uint32_t>(hash_offset(payload_end(object, class_of(object)))));
  }
}

std::string describe_lock(const heapwalk::Snapshot& snapshot, Ref object) {
  const LockState state = object.header().lock_state();
  if (state == LockState::kFree) return "free";
  std::string text = "held";
  for (const heapwalk::ThreadView& thread : snapshot.threads) {
    if (std::ranges::count(thread.monitors, object, &HeldMonitor::object) != 0) {
      text += format(" by \"{}\"", thread.name);
    }
  }
  if (text == "held" && object.header().reserver() != 0) return "free, reserved";
  return state == LockState::kInflated ? text + ", contended" : text;
}

}  // namespace

void add_layout(const heapwalk::Snapshot& snapshot, ObjectDetails& details) {
  const Ref object = Ref::at(details.address);
  const Header header = object.header();
  details.header = {header.word(), raw(header.class_id()), header.collector_bits(),
                    describe_hash(object), describe_lock(snapshot, object)};
  if (!class_of(object).is_array()) return;
  for (uint32_t index = 0; index < details.fields.size(); ++index)
    details.fields[index].offset =
        kArrayElementsOffset + index * size_in_bytes(class_of(object).element_kind);
}

}  // namespace bromo::inspect
