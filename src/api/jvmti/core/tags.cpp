#include "api/jvmti/core/tags.h"

#include "api/jvmti/core/call.h"
#include "api/jvmti/core/deferred_events.h"
#include "api/jvmti/core/events.h"
#include "heap/access.h"
#include "heap/identity_hash.h"
#include "heap/roots/root_table.h"
#include "layout/shapes/object_shape.h"

namespace bromo::jvmti {
namespace {

constinit heap::RootTable tagged_objects{"JVMTI tags", heap::RootStrength::kWeak};

jvmtiError get_tag(Call& call, Object object, jlong& tag) {
  tag = call.env.tags->get(object.peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError set_tag(Call& call, Object object, jlong tag) {
  return call.env.tags->set(object.peek(), tag) ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError get_tagged(Call& call, jint tag_count, const jlong& first_tag, jint& count,
                      jobject** objects, jlong** tags) {
  if (tag_count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jlong> wanted(&first_tag, &first_tag + tag_count);
  std::ranges::sort(wanted);
  if (std::ranges::binary_search(wanted, 0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Handle> found;
  std::vector<jlong> found_tags;
  call.env.tags->for_each([&](Ref object, jlong tag) {
    if (!std::ranges::binary_search(wanted, tag)) return;
    if (objects != nullptr) found.push_back(call.thread().handle(object));
    found_tags.push_back(tag);
  });
  // The agent may count on having heard of the freed objects.
  post_freed_tags(call.thread(), call.env);
  count = static_cast<jint>(found_tags.size());
  if (objects != nullptr) call.give_all(found, count, *objects);
  if (tags != nullptr) give_array(found_tags, count, *tags);
  return JVMTI_ERROR_NONE;
}

jvmtiError get_size(Call& /*call*/, Object object, jlong& size) {
  size = reported_size(object.peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError get_hash(Call& /*call*/, Object object, jint& hash) {
  hash = heap::identity_hash(object.peek());
  return JVMTI_ERROR_NONE;
}

jvmtiError collect(Call& call) {
  collect_and_post_freed_tags(call.thread());
  return JVMTI_ERROR_NONE;
}

}  // namespace

TagTable::Entries::iterator TagTable::find(Ref object) {
  if (object.is_null() || load_relaxed(object.header()).hash_state() == HashState::kNone)
    return entries_.end();
  const auto [first, last] = entries_.equal_range(heap::identity_hash(object));
  const auto found = std::find_if(first, last, [&](const auto& entry) {
    return heap::peek_weak(*entry.second.slot) == object;
  });
  return found == last ? entries_.end() : found;
}

jlong TagTable::get(Ref object) {
  const MutexLock lock{mutex_};
  const auto found = find(object);
  return found == entries_.end() ? 0 : found->second.tag;
}

bool TagTable::set(Ref object, jlong tag) {
  constexpr size_t kFewestBetweenSweeps = 1024;
  const MutexLock lock{mutex_};
  const auto found = find(object);
  if (found != entries_.end() && tag != 0) {
    found->second.tag = tag;
  } else if (found != entries_.end()) {
    tagged_objects.remove(found->second.slot);
    entries_.erase(found);
  } else if (tag != 0) {
    Ref* slot = tagged_objects.try_add(object);
    if (slot == nullptr) return false;
    entries_.emplace(heap::identity_hash(object), Entry{slot, tag});
  }
  // Without the ObjectFree event, nothing else would ever drop the entries of dead objects.
  if (entries_.size() < next_sweep_ || is_wanted(JVMTI_EVENT_OBJECT_FREE)) return true;
  sweep();
  next_sweep_ = 2 * entries_.size() + kFewestBetweenSweeps;
  return true;
}

void TagTable::for_each(FunctionRef<void(Ref, jlong)> visit) {
  const MutexLock lock{mutex_};
  for (const auto& [hash, entry] : entries_) {
    if (const Ref object = heap::RootTable::load_weak(entry.slot); !object.is_null())
      visit(object, entry.tag);
  }
}

std::vector<jlong> TagTable::sweep() {
  std::vector<jlong> tags;
  std::erase_if(entries_, [&](const auto& entry) {
    if (!heap::peek_weak(*entry.second.slot).is_null()) return false;
    tags.push_back(entry.second.tag);
    tagged_objects.remove(entry.second.slot);
    return true;
  });
  return tags;
}

void TagTable::find_freed() {
  const MutexLock lock{mutex_};
  std::ranges::copy(sweep(), std::back_inserter(freed_));
}

std::optional<jlong> TagTable::take_freed() {
  const MutexLock lock{mutex_};
  if (freed_.empty()) {
    freed_.shrink_to_fit();
    return {};
  }
  const jlong tag = freed_.back();
  freed_.pop_back();
  return tag;
}

void TagTable::clear() {
  const MutexLock lock{mutex_};
  for (const auto& [hash, entry] : std::exchange(entries_, {})) tagged_objects.remove(entry.slot);
  freed_.clear();
}

bool have_tagged_objects_died() { return tagged_objects.take_cleared_count() != 0; }

jlong reported_size(Ref object) {
  return static_cast<jlong>(object_size(payload_end(object, class_of(object)), false));
}

void add_tag_functions(FunctionTable& table) {
  using enum During;
  offer<get_tag, kStartOrLive, Can::kTagObjects>(table.GetTag);
  offer<set_tag, kStartOrLive, Can::kTagObjects>(table.SetTag);
  offer<get_tagged, kLive, Can::kTagObjects>(table.GetObjectsWithTags);
  offer<get_size, kStartOrLive>(table.GetObjectSize);
  offer<get_hash, kStartOrLive>(table.GetObjectHashCode);
  offer<collect>(table.ForceGarbageCollection);
}

}  // namespace bromo::jvmti
