#include "api/jfr/events/root_paths.h"

#include <deque>
#include <unordered_set>

#include "base/os/os.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "heapwalk/objects/values.h"
#include "linker/tables/library_members.h"
#include "runtime/threads/java_threads.h"

namespace bromo::jfr {
namespace {

using heapwalk::RootKind;

RootPaths::Root describe(const heapwalk::Snapshot& snapshot, const heapwalk::Root& root) {
  if (root.kind == RootKind::kClass) return {"", "Class Loader Data", "Global Object Handle"};
  if (root.kind == RootKind::kTable)
    return {snapshot.root_tables[root.owner], "Global Object Handles", "Global Object Handle"};
  return {"Thread Name: " + snapshot.threads[root.owner].name, "Threads",
          root.kind == RootKind::kFrame    ? "Stack Variable"
          : root.kind == RootKind::kHandle ? "Local JNI Handle"
                                           : "Global Object Handle"};
}

// Breadth first. The queue is kept, since it also says who reached each object.
class Search {
 public:
  Search(heapwalk::Snapshot& snapshot, std::span<const Ref> targets, int64_t deadline)
      : snapshot_{snapshot}, seen_{snapshot.heap.limit()}, deadline_{deadline} {
    for (const Ref target : targets) targets_.insert(target.bits());
  }

  void add_root(const heapwalk::Root& root) {
    if (root.kind == RootKind::kHandle && targets_.contains(root.object.bits())) return;
    if (reach(root.object, kNoReferrer)) roots_[root.object.bits()] = &root;
  }

  void run() {
    constexpr size_t kStepsPerLook = 4096;
    for (; next_ < queue_.size() && !targets_.empty(); ++next_) {
      if (queue_.size() >= most_steps_ ||
          (next_ % kStepsPerLook == 0 && os::monotonic_nanos() > deadline_))
        return;
      snapshot_.heap.for_each_reference(queue_[next_].object, [&](Ref reference) {
        reach(snapshot_.heap.resolve(reference), static_cast<uint32_t>(next_));
      });
    }
  }

  RootPaths paths() const {
    RootPaths paths;
    for (uint32_t index : found_) {
      while (queue_[index].referrer != kNoReferrer &&
             paths.referrers
                 .emplace(queue_[index].object.bits(), queue_[queue_[index].referrer].object)
                 .second)
        index = queue_[index].referrer;
      if (const auto root = roots_.find(queue_[index].object.bits()); root != roots_.end())
        paths.roots.emplace(root->first, describe(snapshot_, *root->second));
    }
    return paths;
  }

 private:
  static constexpr uint32_t kNoReferrer = UINT32_MAX;

  struct Step {
    Ref object;
    uint32_t referrer;
  };

  bool reach(Ref object, uint32_t referrer) {
    if (object.is_null() || !seen_.covers(object) || seen_.contains(object)) return false;
    seen_.add(object);
    const bool is_target = targets_.erase(object.bits()) != 0;
    if (is_target) found_.push_back(queue_.size());
    const bool can_refer = class_of(object).kind != ClassKind::kPrimitiveArray;
    if (is_target || (can_refer && queue_.size() < most_steps_))
      queue_.push_back({object, referrer});
    return true;
  }

  heapwalk::Snapshot& snapshot_;
  heapwalk::ObjectSet seen_;
  int64_t deadline_;
  // The heap may just have filled its container.
  size_t most_steps_ = std::clamp(heap::usage().used / 8, 32 * kMiB, 16 * kGiB) / sizeof(Step);
  std::unordered_set<uint32_t> targets_;  // Those not found yet.
  std::unordered_map<uint32_t, const heapwalk::Root*> roots_;
  std::deque<Step> queue_;
  size_t next_ = 0;
  std::vector<uint32_t> found_;
};

std::optional<std::string> description_of(Ref object) {
  if (class_of(object).kind == ClassKind::kMirror)
    return "Class Name: " + class_from_mirror(object).external_name();
  if (library::thread_class.is_instance(object))
    return "Thread Name: " + runtime::thread_name_of(object);
  return std::nullopt;
}

const Field* field_holding(Ref referrer, Ref referent) {
  const auto find = [&](const Class& holder, bool is_static) -> const Field* {
    for (const Field& field : holder.fields) {
      if (field.is_static() == is_static && field.kind == ValueKind::kReference &&
          referrer.field<Ref>(field.offset) == referent)
        return &field;
    }
    return nullptr;
  };
  const Class* type = &class_of(referrer);
  const Field* found =
      type->kind == ClassKind::kMirror ? find(class_from_mirror(referrer), true) : nullptr;
  for (; found == nullptr && type != nullptr; type = type->super) found = find(*type, false);
  return found;
}

}  // namespace

// A class's statics explain a leak better than a frame that happens to be using it.
RootPaths find_root_paths(heapwalk::Snapshot& snapshot, std::span<const Ref> targets,
                          int64_t deadline) {
  snapshot.read_heap();
  Search search{snapshot, targets, deadline};
  for (const bool is_lasting : {true, false}) {
    for (const heapwalk::Root& root : snapshot.roots) {
      if ((root.kind == RootKind::kClass) == is_lasting) search.add_root(root);
    }
    search.run();
  }
  return search.paths();
}

std::vector<Ref> PathWriter::chain_from(Ref object) const {
  std::vector<Ref> chain{object};
  for (auto link = paths_.referrers.find(object.bits()); link != paths_.referrers.end();
       link = paths_.referrers.find(link->second.bits()))
    chain.push_back(link->second);
  return chain;
}

Key PathWriter::key_of_reference(Ref referrer, Key referrer_key, Ref referent, size_t skipped) {
  Key array{};
  Key field{};
  if (class_of(referrer).kind == ClassKind::kReferenceArray) {
    const std::span elements{&referrer.field<Ref>(kArrayElementsOffset),
                             static_cast<size_t>(referrer.array_length())};
    array = add_constant(lock_, Type::kOldObjectArray, new_key(lock_),
                         {{"size", elements.size()},
                          {"index", std::ranges::find(elements, referent) - elements.begin()}});
  } else if (const Field* holding = field_holding(referrer, referent)) {
    field = add_constant(lock_, Type::kOldObjectField, new_key(lock_),
                         {{"name", holding->name}, {"modifiers", holding->access}});
  }
  return add_constant(
      lock_, Type::kReference, new_key(lock_),
      {{"array", array}, {"field", field}, {"object", referrer_key}, {"skip", skipped}});
}

Key PathWriter::key_of_object(Ref object) {
  constexpr size_t kStepsAtEachEnd = 100;
  const std::vector<Ref> chain = chain_from(object);
  Key key{};
  size_t skipped = 0;
  for (size_t i = chain.size(); i-- > 0;) {
    const bool is_near_root = chain.size() - i <= kStepsAtEachEnd;
    if (!is_near_root && i >= kStepsAtEachEnd) {
      ++skipped;
      continue;
    }
    if (const auto known = keys_.find(chain[i].bits()); is_near_root && known != keys_.end()) {
      key = known->second;
      continue;
    }
    const size_t gap = std::exchange(skipped, 0);
    const Key reference =
        key == Key{} ? key : key_of_reference(chain[i + gap + 1], key, chain[i + gap], gap);
    const auto description = description_of(chain[i]);
    key = add_constant(lock_, Type::kOldObject, new_key(lock_),
                       {{"address", chain[i].address()},
                        {"type", &class_of(chain[i])},
                        {"description", description ? *description : Value{}},
                        {"referrer", reference}});
    if (is_near_root) keys_[chain[i].bits()] = key;
  }
  return key;
}

Key PathWriter::key_of_root(Ref object) {
  const auto found = paths_.roots.find(chain_from(object).back().bits());
  if (found == paths_.roots.end()) return {};
  const auto& [description, system, type] = found->second;
  return add_constant(lock_, Type::kOldObjectGcRoot, new_key(lock_),
                      {{"description", description.empty() ? Value{} : description},
                       {"system", system},
                       {"type", type}});
}

}  // namespace bromo::jfr
