#include "inspect/analyses/browsing.h"

#include <algorithm>
#include <queue>
#include <unordered_set>

#include "base/format.h"

namespace bromo::inspect {
namespace {

constexpr size_t kMaxRows = 25'000;
constexpr size_t kFirstElements = 32;
// A later element is shown if it retains this share of what its array does.
constexpr size_t kLargeElementDivisor = 32;

size_t retained_by(const DominatorTree& tree, Address reference) {
  const Position position = tree.position_at(reference);
  return position == kTop ? 0 : tree.retained_bytes(position);
}

BrowsedField read_field(const DominatorTree& tree, std::string name, heapwalk::Value value) {
  heapwalk::ObjectReader& reader = tree.graph.objects;
  const Address object = value.kind == ValueKind::kReference ? reader.resolve(value.bits) : 0;
  if (object == 0) return {std::move(name), reader.describe_value(value)};
  return {std::move(name), reader.describe_object(object), object, retained_by(tree, object)};
}

// An element of a primitive array has no row of its own.
void add_elements(const DominatorTree& tree, size_t length, BrowsedObject& array) {
  heapwalk::ObjectReader& reader = tree.graph.objects;
  const Position position = tree.position_at(array.address);
  const auto is_large = [&](Address element) {
    const Position inner = tree.position_at(element);
    return inner != kTop && tree.parent(inner) == position &&
           tree.retained_bytes(inner) > array.retained_bytes / kLargeElementDivisor;
  };
  std::string primitives;
  array.omitted_elements = length;
  reader.for_each_element(array.address, [&](size_t index, heapwalk::Value element) {
    if (element.kind != ValueKind::kReference) {
      primitives += (index == 0 ? "" : ", ") + reader.describe_value(element);
      --array.omitted_elements;
      return index + 1 < kFirstElements;
    }
    const size_t rows = array.fields.size();
    const bool is_shown =
        element.bits != 0 &&
        (rows < kFirstElements || (rows < 2 * kFirstElements && is_large(element.bits)));
    if (is_shown) array.fields.push_back(read_field(tree, format("[{}]", index), element));
    if (is_shown || element.bits == 0) --array.omitted_elements;
    return true;
  });
  if (!primitives.empty())
    array.fields.push_back({format("[0..{}]", length - array.omitted_elements - 1), primitives});
}

BrowsedObject read_browsed(const DominatorTree& tree, Address address) {
  heapwalk::ObjectReader& reader = tree.graph.objects;
  BrowsedObject object{address, reader.describe_object(address), reader.size_of(address),
                       retained_by(tree, address)};
  // The static fields of a mirror are of more interest than those of java.lang.Class itself.
  for (const bool is_static : {true, false}) {
    reader.for_each_field(address, [&](const heapwalk::FieldValue& field) {
      if (field.is_static != is_static) return;
      object.fields.push_back(
          read_field(tree, format("{}{}", is_static ? "static " : "", field.name), field.value));
    });
  }
  if (const auto length = reader.array_length(address)) add_elements(tree, *length, object);
  return object;
}

}  // namespace

std::vector<BrowsedObject> choose_objects(const DominatorTree& tree,
                                          std::span<const Landmark> landmarks) {
  std::priority_queue<std::pair<double, Address>> wanted;  // By interest.
  for (const auto [address, bytes] : landmarks) wanted.emplace(bytes, address);
  std::unordered_set<Address> taken;
  std::vector<BrowsedObject> objects;
  for (size_t rows = 0; rows < kMaxRows && !wanted.empty();) {
    const auto [interest, address] = wanted.top();
    wanted.pop();
    if (!taken.insert(address).second) continue;
    const BrowsedObject& object = objects.emplace_back(read_browsed(tree, address));
    rows += 1 + object.fields.size();
    // A neighbour inherits part of the interest. It fades, so that a long list cannot take all
    // room.
    const auto neighbours = std::ranges::count_if(object.fields, &BrowsedField::address);
    const double share = interest / static_cast<double>(neighbours + 1);
    for (const BrowsedField& field : object.fields) {
      const double own = std::min(static_cast<double>(field.retained_bytes), interest / 2);
      if (field.address != 0) wanted.emplace(std::max(share, own), field.address);
    }
  }
  return objects;
}

}  // namespace bromo::inspect
