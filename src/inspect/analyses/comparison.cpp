#include "inspect/analyses/comparison.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "inspect/analyses/class_names.h"

namespace bromo::inspect {
namespace {

void add(Amount& sum, Amount more) { sum = {sum.objects + more.objects, sum.bytes + more.bytes}; }

class HolderSearch {
 public:
  explicit HolderSearch(const DominatorTree& tree)
      : tree_{tree}, graph_{tree.graph}, retained_objects_(tree.object_count() + 1, 1) {
    for (Position next = retained_objects_.end_id() - 1; next != kTop; --next)
      retained_objects_[tree.parent(next)] += retained_objects_[next];
  }

  AmountsByName run() {
    std::map<TypeId, Amount*> by_type;
    tree_.for_each_object([&](Position object) {
      const Vertex vertex = tree_.vertex(object);
      if (graph_.is_mirror(vertex)) return add_static_fields(object);
      if (tree_.parent(object) != kTop) return;
      Amount*& sum = by_type[graph_.type_of(vertex)];
      if (sum == nullptr)
        sum = &holders_["instances of " +
                        stable_name(graph_.objects.type_name(graph_.address_of(vertex)))];
      add(*sum, retained_by(object));
    });
    return std::move(holders_);
  }

 private:
  Amount retained_by(Position object) const {
    return {retained_objects_[object], tree_.retained_bytes(object)};
  }

  void add_static_fields(Position mirror) {
    const Address address = graph_.address_of(tree_.vertex(mirror));
    const std::string class_name = stable_name(graph_.objects.mirrored_name(address));
    std::set<Position> counted;
    graph_.objects.for_each_field(address, [&](const heapwalk::FieldValue& field) {
      if (!field.is_static || field.value.kind != ValueKind::kReference) return;
      const Position value = tree_.position_at(field.value.bits);
      if (tree_.parent(value) == mirror && counted.insert(value).second)
        add(holders_[format("static {}.{}", class_name, field.name)], retained_by(value));
    });
  }

  const DominatorTree& tree_;
  const ObjectGraph& graph_;
  IndexedVector<Position, uint32_t> retained_objects_;
  AmountsByName holders_;
};

Amount total_of(const HeapSummary& heap) {
  Amount total{};
  for (const auto& [name, amount] : heap.classes) add(total, amount);
  return total;
}

int64_t bytes_gained(const Change& change) {
  return growth(change.before.bytes, change.after.bytes);
}

std::vector<Change> changes_between(const AmountsByName& before, const AmountsByName& after) {
  std::map<std::string_view, Change> by_name;
  for (const auto& [name, amount] : before) by_name[name].before = amount;
  for (const auto& [name, amount] : after) by_name[name].after = amount;
  std::vector<Change> changes;
  for (const auto& [name, change] : by_name) {
    if (change.before.bytes != change.after.bytes || change.before.objects != change.after.objects)
      changes.push_back({std::string{name}, change.before, change.after});
  }
  std::ranges::sort(changes, {}, [](const Change& change) {
    return std::pair<int64_t, std::string_view>{-bytes_gained(change), change.name};
  });
  return changes;
}

}  // namespace

HeapSummary summarize(const DominatorTree& tree, const heapwalk::Histogram& histogram) {
  HeapSummary summary{.holders = HolderSearch{tree}.run()};
  for (const heapwalk::HistogramRow& row : histogram.classes)
    add(summary.classes[stable_name(source_name(row.name))], {row.instances, row.bytes});
  return summary;
}

Comparison compare(const HeapSummary& before, const HeapSummary& after) {
  return {{"all reachable objects", total_of(before), total_of(after)},
          changes_between(before.holders, after.holders),
          changes_between(before.classes, after.classes)};
}

void keep_largest(Comparison& comparison, size_t count) {
  for (std::vector<Change>* changes : {&comparison.holders, &comparison.classes}) {
    // The largest lie at both ends, so the gap is narrowed from both sides.
    auto gap = changes->begin();
    auto gap_end = changes->end();
    for (size_t kept = 0; kept < count && gap != gap_end; ++kept) {
      if (bytes_gained(*gap) >= -bytes_gained(gap_end[-1])) {
        ++gap;
      } else {
        --gap_end;
      }
    }
    changes->erase(gap, gap_end);
  }
}

}  // namespace bromo::inspect
