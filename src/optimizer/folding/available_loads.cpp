#include "optimizer/folding/available_loads.h"

#include "linker/tables/well_known.h"

namespace bromo::optimizer {
namespace {

constexpr uint32_t kMaxEntries = 48;

bool has_same_shape(const Access& first, const Access& second) {
  return first.location == second.location && first.offset == second.offset &&
         first.kind == second.kind && first.scale == second.scale;
}

bool is_same_address(const Node& first, const Node& second) {
  return has_same_shape(first.access, second.access) && first.input(0) == second.input(0) &&
         first.input(1) == second.input(1);
}

bool are_different_objects(const Node* first, const Node* second) {
  if (first == second) return false;
  if (!first->is_allocation()) std::swap(first, second);
  return first->is_allocation() &&
         (second->is_allocation() || second->is(Op::kParameter) || second->is(Op::kObject));
}

// Whether two indices differ by a constant, as `i` and `i + 1` do.
bool are_different_indices(Node* first, Node* second) {
  const auto variable_part = [](Node* index) -> Node* {
    if (index->is_constant()) return nullptr;
    return index->is(Op::kAdd) && index->input(1)->is_constant() ? index->input(0) : index;
  };
  const auto constant_part = [&](Node* index) -> int64_t {
    if (index->is_constant()) return index->bits;
    return variable_part(index) == index ? 0 : index->input(1)->bits;
  };
  return first->type == Type::kInt && variable_part(first) == variable_part(second) &&
         constant_part(first) != constant_part(second);
}

bool may_overlap(const Node& store, const Node& other) {
  if (are_different_objects(store.input(0), other.input(0))) return false;
  return !(has_same_shape(store.access, other.access) &&
           store.access.scale == size_log2(store.access.kind) &&
           store.access.offset == kArrayElementsOffset &&
           are_different_indices(store.input(1), other.input(1)));
}

// Whether only the constructor of the field's holder writes it, so that no call or ordering changes
// it.
bool is_constant_once_constructed(const Field& field) {
  if (!field.is_final() || field.is_static()) return false;
  return field.is_stable || field.holder == linker::well_known.string || field.holder->is_record ||
         field.holder->is_hidden || (field.access & AccessFlags::kSynthetic) != 0;
}

}  // namespace

bool is_changed_by(Location written, const Node& access) {
  const Location read = access.access.location;
  if (!may_clobber(written, read)) return false;
  const Field* field = field_of(read);
  return written == read || field == nullptr ||
         !(access.reads_settled_field || is_constant_once_constructed(*field));
}

Node* AvailableLoads::find(const Node& load) const {
  for (const Entry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (is_same_address(*entry->access, load)) return Use{entry->value};
  }
  return nullptr;
}

AvailableLoads AvailableLoads::with(Arena& arena, const Node& access, Node* value) const {
  AvailableLoads result = *this;
  if (newest_ != nullptr && newest_->count == kMaxEntries) {
    result = filtered(arena, [](const Entry& entry) { return entry.count > kMaxEntries / 4; });
  }
  const Entry* older = result.newest_;
  result.newest_ =
      arena.make<Entry>(older, &access, value, older == nullptr ? 1 : older->count + 1);
  return result;
}

// The result shares the entries that are older than every dropped one.
AvailableLoads AvailableLoads::filtered(Arena& arena, FunctionRef<bool(const Entry&)> keep) const {
  const Entry* kept[kMaxEntries];
  size_t kept_count = 0;
  size_t to_copy = 0;
  AvailableLoads result = *this;
  for (const Entry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (keep(*entry)) {
      kept[kept_count++] = entry;
    } else {
      to_copy = kept_count;
      result.newest_ = entry->older;
    }
  }
  while (to_copy-- > 0) result = result.with(arena, *kept[to_copy]->access, kept[to_copy]->value);
  return result;
}

AvailableLoads AvailableLoads::after_write(Arena& arena, Location written) const {
  return filtered(arena,
                  [&](const Entry& entry) { return !is_changed_by(written, *entry.access); });
}

AvailableLoads AvailableLoads::after_store(Arena& arena, const Node& store) const {
  return filtered(arena, [&](const Entry& entry) {
    return !is_changed_by(store.access.location, *entry.access) ||
           !may_overlap(store, *entry.access);
  });
}

AvailableLoads AvailableLoads::common_with(Arena& arena, AvailableLoads other) const {
  if (newest_ == other.newest_) return *this;
  return filtered(arena, [&](const Entry& entry) {
    return other.find(*entry.access) == Use{entry.value}.get();
  });
}

}  // namespace bromo::optimizer
