// Interning, assignability and merging of verification types.
#include "classfile/verify/type_system.h"

#include <tsl/robin_map.h>

#include <algorithm>

#include "classfile/descriptor.h"

namespace bromo::classfile {

using Sort = Type::Sort;

struct TypeSystem::NameIndex {
  tsl::robin_map<std::string_view, uint32_t> numbers;
};

TypeSystem::TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy, Verdict& verdict)
    : file_{file},
      pool_{file.pool()},
      hierarchy_{hierarchy},
      verdict_{verdict},
      name_index_{arena_.make<NameIndex>()},
      entry_types_{arena_.make_array<Type>(pool_.size())},
      signatures_{arena_.make_array<const Signature*>(pool_.size())} {
  constexpr uint32_t kEntriesPerName = 8;
  name_index_->numbers.reserve(pool_.size() / kEntriesPerName);
  object_ = named("java/lang/Object");
  // No name in a class file has a dot, so none can mean a hidden class or an array of them.
  current_ = entry_types_[file.this_class] =
      hierarchy.is_current_hidden() ? named_by_copy(bromo::format("{}.hidden", file.name()))
                                    : named(file.name());
  names_[current_.payload()].loaded = hierarchy.current();
}

TypeSystem::~TypeSystem() { name_index_->~NameIndex(); }

Type TypeSystem::named(std::string_view name) {
  const auto [entry, is_new] =
      name_index_->numbers.try_emplace(name, static_cast<uint32_t>(names_.size()));
  if (is_new) names_.push_back({name});
  return Type{Sort::kNamed, entry->second};
}

Type TypeSystem::named_by_copy(std::string_view name) {
  const std::span<char> kept = arena_.make_array<char>(name.size());
  std::ranges::copy(name, kept.begin());
  return named({kept.data(), kept.size()});
}

Type TypeSystem::of_descriptor(std::string_view descriptor) {
  const ValueKind kind = kind_of(descriptor);
  if (kind == ValueKind::kReference) return named(class_name_of(descriptor));
  return kind == ValueKind::kVoid ? kTopType : Type::of(kind);
}

Type TypeSystem::of_class_entry(PoolIndex index) {
  if (entry_types_[index] == kTopType) entry_types_[index] = named(pool_.class_name(index));
  return entry_types_[index];
}

Type TypeSystem::of_field_descriptor(PoolIndex index) {
  if (entry_types_[index] == kTopType) entry_types_[index] = of_descriptor(pool_.utf8(index));
  return entry_types_[index];
}

const Signature& TypeSystem::of_method_descriptor(PoolIndex index) {
  if (signatures_[index] == nullptr) {
    const std::string_view descriptor = pool_.utf8(index);
    const std::span<Type> parameters = arena_.make_array<Type>(parameter_count(descriptor));
    size_t count = 0;
    size_t result_start = std::string_view{"()"}.size();
    for (const std::string_view type : Parameters{descriptor}) {
      parameters[count++] = of_descriptor(type);
      result_start += type.size();
    }
    signatures_[index] =
        arena_.make<Signature>(parameters, of_descriptor(descriptor.substr(result_start)));
  }
  return *signatures_[index];
}

Type TypeSystem::array_of(Type element) {
  return named_by_copy(is_array(element) ? bromo::format("[{}", name(element))
                                         : bromo::format("[L{};", name(element)));
}

std::span<const Type> TypeSystem::alternatives(const Type& type) const {
  if (type.sort() == Sort::kUnion) return unions_[type.payload()];
  return {&type, type.sort() == Sort::kNamed ? 1U : 0U};
}

bool TypeSystem::is_array_of(Type type, std::string_view letters) const {
  return type.is_initialized_reference() && std::ranges::all_of(alternatives(type), [&](Type one) {
           return is_array(one) && letters.find(name(one)[1]) != std::string_view::npos;
         });
}

Type TypeSystem::element_of(Type array) {
  Type element = kNullType;
  for (const Type one : alternatives(array)) {
    element = merge(element, of_descriptor(name(one).substr(1)));
  }
  return element;
}

Type TypeSystem::merge(Type a, Type b) {
  if (a == b) return a;
  if (!a.is_initialized_reference() || !b.is_initialized_reference()) return kTopType;
  if (a == kNullType || b == kNullType) return a == kNullType ? b : a;
  // An array of primitives has nothing in common with any other type but being an object.
  constexpr std::string_view kPrimitives = "BCDFIJSZ";
  if (a == object_ || b == object_ || is_array_of(a, kPrimitives) || is_array_of(b, kPrimitives)) {
    return object_;
  }
  // A union needs no class, but a missing one is an error here wherever types are merged by name.
  for (const Type* side : {&a, &b}) {
    if (side->sort() == Sort::kNamed && !is_array_of(a, "L[") && !is_array_of(b, "L[")) load(*side);
  }
  return union_of(alternatives(a), alternatives(b));
}

// Equal unions are the same Type, which is how inference knows that it has finished.
Type TypeSystem::union_of(std::span<const Type> a, std::span<const Type> b) {
  std::vector<Type> members;
  std::ranges::set_union(a, b, std::back_inserter(members), {}, &Type::payload, &Type::payload);
  uint32_t number = 0;
  while (number < unions_.size() && !std::ranges::equal(unions_[number], members)) ++number;
  if (number == unions_.size()) {
    const std::span<Type> kept = arena_.make_array<Type>(members.size());
    std::ranges::copy(members, kept.begin());
    unions_.emplace_back(kept);
  }
  return Type{Sort::kUnion, number};
}

bool TypeSystem::is_different_assignable(Type from, Type to) {
  if (to == kTopType) return true;
  if (to.sort() != Sort::kNamed || !from.is_initialized_reference()) return false;
  return std::ranges::all_of(alternatives(from),
                             [&](Type one) { return is_named_assignable(one, to); });
}

bool TypeSystem::is_named_assignable(Type from, Type to) {
  if (from == to || to == object_) return true;
  if (is_array(to)) {
    constexpr std::string_view kReferences = "L[";
    return is_array_of(from, kReferences) && is_array_of(to, kReferences) &&
           is_named_assignable(element_of(from), element_of(to));
  }
  if (is_array(from) && (name(to) == "java/lang/Cloneable" || name(to) == "java/io/Serializable"))
    return true;

  // As on HotSpot, a missing class is the error even where no class would do.
  const ClassToken target = load(to);
  if (target == ClassToken::kNone || is_array(from)) return false;
  if (hierarchy_.is_interface(target)) return true;
  ClassToken ancestor = load(from);
  while (ancestor != ClassToken::kNone && ancestor != target) {
    ancestor = hierarchy_.superclass(ancestor);
  }
  return ancestor == target;
}

ClassToken TypeSystem::load(Type type) {
  if (verdict_.has_failed()) return ClassToken::kNone;
  Name& entry = names_[type.payload()];
  if (entry.loaded == ClassToken::kNone) entry.loaded = hierarchy_.load(entry.text);
  if (entry.loaded == ClassToken::kNone) verdict_.abandon();
  return entry.loaded;
}

bool TypeSystem::is_interface(Type type) {
  if (type == object_) return false;
  const ClassToken loaded = load(type);
  return loaded != ClassToken::kNone && hierarchy_.is_interface(loaded);
}

ClassToken TypeSystem::superclass_named(std::string_view name) {
  ClassToken ancestor = hierarchy_.superclass(hierarchy_.current());
  while (ancestor != ClassToken::kNone && hierarchy_.name(ancestor) != name) {
    ancestor = hierarchy_.superclass(ancestor);
  }
  return ancestor;
}

bool TypeSystem::passes_protected_check(Type holder, NameAndType member, Type receiver) {
  if (receiver == current_ || holder == current_ ||
      superclass_named(name(holder)) == ClassToken::kNone) {
    return true;
  }
  // The instruction is linked to the class that the name loads, whatever else has that name.
  const ClassToken loaded = load(holder);
  if (loaded == ClassToken::kNone) return false;
  if (!hierarchy_.is_protected_elsewhere(loaded, member.name, member.descriptor)) return true;
  return std::ranges::all_of(alternatives(receiver), [&](Type one) {
    // An array's `clone` is public.
    if (is_array(one)) return holder == object_ && member.name == "clone";
    return one != object_ && is_named_assignable(one, current_);
  });
}

std::string TypeSystem::describe(Type type) const {
  switch (type.sort()) {
    case Sort::kTop: return "an unusable value";
    case Sort::kInt: return "integer";
    case Sort::kFloat: return "float";
    case Sort::kLong: return "long";
    case Sort::kDouble: return "double";
    case Sort::kSecondHalf: return "half of a long or double";
    case Sort::kReturnAddress: return "a return address";
    case Sort::kUninitializedThis: return "the uninitialized 'this'";
    case Sort::kUninitialized:
      return bromo::format("the uninitialized object from index {}", type.payload());
    case Sort::kNull: return "null";
    default: break;
  }
  std::string text;
  for (const Type one : alternatives(type)) {
    text += bromo::format("{}'{}'", text.empty() ? "" : " or ", name(one));
  }
  return text;
}

}  // namespace bromo::classfile
