// A loaded class, interface, array class or primitive type.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/atomic.h"
#include "base/value_kind.h"
#include "classfile/access_flags.h"
#include "classfile/attributes.h"
#include "classfile/constant_pool.h"
#include "layout/metadata/address_space.h"
#include "layout/metadata/symbol.h"
#include "layout/objects/link.h"
#include "layout/objects/object.h"

namespace bromo {

using classfile::AccessFlags;

class MetadataArena;
struct AddedMethod;
struct Class;
struct ClassLinkage;
struct Loader;
struct Method;
struct Package;
struct ResolutionFailure;

struct Field {
  Link<Class> holder;
  Link<const Symbol> name;
  Link<const Symbol> descriptor;
  Link<const uint8_t> attribute_list;  // Null for an injected field.
  uint32_t offset;                     // In the instance; for a static field, in the mirror.
  uint32_t is_rewritten;               // A watched word: see linker/classes/field_writes.h.
  uint16_t access;
  ValueKind kind;
  bool is_stable : 1;
  bool is_injected : 1;  // Added by the VM, and hidden from resolution and reflection.

  bool is_static() const { return (access & AccessFlags::kStatic) != 0; }
  bool is_final() const { return (access & AccessFlags::kFinal) != 0; }
  bool is_volatile() const { return (access & AccessFlags::kVolatile) != 0; }
};

enum class ClassKind : uint8_t {
  kInstance,
  kMirror,     // java.lang.Class: each instance also holds the statics of the class it stands for.
  kReference,  // java.lang.ref.Reference or a subclass.
  kReferenceArray,
  kPrimitiveArray,
  kPrimitive,
};

enum class ReferenceStrength : uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

// Array classes and primitive types start initialised.
enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kFailed, kInitialized };

// Consecutive reference fields.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// An entry of a class's table of secondary supertypes.
struct SecondarySuper {
  Link<Class> type;            // Null ends a probe.
  Link<Link<Method>> methods;  // For an interface, what each of its itable indices selects.
};

// A class file, and what has been resolved of its constant pool (see resolved.h). A class gets a
// new version each time that it is redefined, while frames of its old methods go on using theirs.
//
// Half of a class file is text, most of which other classes have too. So the pool is kept as
// ConstantPool describes it, with the link of a Symbol for each text, and only the rest unchanged.
struct ClassVersion {
  Link<Class> holder;
  // The version lives as long as the keeper, lies in its arena, and has its constants in its
  // mirror. The first version's keeper is the holder. Each later version has a stand-in: see
  // linker/redefinition.h.
  Link<Class> keeper;
  LinkSpan<uint32_t> pool_words;
  Link<classfile::Tag> pool_tags;
  LinkSpan<uint8_t> body;  // All that follows the pool.
  uint32_t body_offset;    // Where the body starts in the class file.
  uint16_t major_version;
  uint16_t minor_version;
  Link<const uint8_t> attribute_list;
  Link<uint32_t> resolved;
  Link<ResolutionFailure> failures;
  Link<struct ProbeMarks> probe_marks;  // JVMTI's, for each method that has ever had a probe.
  // The bytes that a retransformation starts from. Empty if they are the class file.
  LinkSpan<uint8_t> untransformed;

  classfile::ConstantPool pool() const {
    return {pool_words.span(), pool_tags, Link<uint8_t>::from_bits(Symbol::kPoolEntryOffset),
            major_version};
  }
  // Returns the symbol of a kUtf8 entry. The symbol lives at least as long as the version.
  const Symbol* symbol_at(classfile::PoolIndex index) const {
    return Link<const Symbol>::from_bits(pool_words[index]);
  }
  // The offset counts from the start of the class file, and lies in the body.
  const uint8_t* at_offset(uint32_t offset) const { return &body[offset - body_offset]; }
  uint32_t class_file_size() const { return body_offset + body.size(); }
  std::vector<uint8_t> write_class_file() const;
  classfile::Attributes attributes() const { return classfile::Attributes::at(attribute_list); }
};

inline constexpr uint32_t kDisplaySize = 8;

// This many vtable slots follow the Class, where a call finds them with one load. The class space
// is small, so any further slots lie in the class's arena.
inline constexpr uint32_t kNearVtableLength = 80;

// A Class lies in the class space, followed by the near part of its vtable.
struct Class {
  // A primary type is a class, or an array of classes or primitives, less than kDisplaySize below
  // Object. Its subtypes have it at `display[depth]`. Every other type is secondary: its subtypes
  // (itself too) have it in `secondary_supers`, by linear probing from the byte offset
  // `secondary_hash & secondary_mask`. A probe never wraps: the table ends in a null entry.
  Link<Class> display[kDisplaySize];
  Link<SecondarySuper> secondary_supers;
  uint32_t secondary_mask;
  uint32_t secondary_hash;
  uint8_t depth;  // kDisplaySize for a secondary type.

  ClassKind kind;
  ClassState state;
  ValueKind element_kind;  // The kind of an array's elements, or of the primitive type itself.

  // Where an instance's fields end, not aligned. The class's own mirror ends at `statics_end`.
  uint32_t fields_end;
  uint32_t statics_end;
  LinkSpan<ReferenceRun>
      reference_runs;  // Inherited ones too; not Reference's referent and discovered.
  ReferenceRun static_references;

  // Mirrors are allocated old, so only a full collection changes this field. The class dies with
  // its mirror.
  Ref mirror;
  Link<Class> component;  // Only for an array class.
  Link<Class> array_class;

  Link<const Symbol> name;  // With slashes; a hidden class's ends in "+0x...".
  Link<Class> super;
  LinkSpan<Link<Class>> interfaces;  // The direct superinterfaces.
  LinkSpan<Field> fields;            // Declared, in class file order, then the injected ones.
  LinkSpan<Method> methods;          // Declared, in class file order.
  uint32_t vtable_length;
  Link<Link<Method>> far_vtable;  // Shared with the superclass if the contents are equal.

  Link<Loader> loader;
  Link<Package> package;
  Link<MetadataArena> arena;
  Link<Class> nest_host;  // Computed on first use; null until then.
  Link<Class> next_in_loader;
  Link<ClassLinkage> linkage;  // The linker's own records. Null for arrays and primitives.

  Link<ClassVersion> version;       // The newest. Null for arrays and primitives.
  Link<ClassVersion> kept_version;  // The version whose `keeper` this class is, or null.
  uint32_t constant_count;          // The last index that is in use in the mirror's constants.

  Link<AddedMethod> added_methods;  // Added by redefinitions, oldest first.
  uint32_t serial;                  // 0 if it is never unloaded. See linker/loaders/member_ids.h.

  // A digest of the class file, the supertypes' digests and all else that decides the layout and
  // the tables, so it is the same in every run. It does not follow a redefinition.
  uint64_t digest;

  // Watched words (code/dependencies.h) for class hierarchy analysis, updated before a subtype's
  // initialiser runs.
  uint32_t has_subtype;
  // 0, the link of the only concrete subtype (perhaps this class), or kMany.
  uint32_t concrete_subtype;
  static constexpr uint32_t kMany = 1;

  uint16_t access;  // As in the class file.
  uint16_t major_version;
  uint16_t minor_version;
  ReferenceStrength reference_strength;
  bool is_hidden : 1;
  bool is_record : 1;
  bool is_redefined : 1;
  bool is_privileged : 1;  // The VM honours its annotations.
  bool has_finalizer : 1;
  bool trusts_final_fields : 1;  // A compiler may fold the final fields of a constant instance.

  static Class& from_id(ClassId id) {
    return *at_address<Class>(address_space.class_space + (Address{raw(id)} << kClassGranuleShift));
  }
  ClassId id() const {
    return ClassId((address_of(this) - address_space.class_space) >> kClassGranuleShift);
  }

  static constexpr size_t bytes_for(uint32_t vtable_length) {
    return sizeof(Class) + std::min(vtable_length, kNearVtableLength) * sizeof(Link<Method>);
  }
  static constexpr bool is_near_slot(uint32_t index) { return index < kNearVtableLength; }
  // Returns a vtable slot's offset: from the Class if the slot is near, and else from `far_vtable`.
  static constexpr int32_t slot_offset(uint32_t index) {
    return static_cast<int32_t>(is_near_slot(index)
                                    ? bytes_for(index)
                                    : (index - kNearVtableLength) * sizeof(Link<Method>));
  }
  Link<Method>& vtable_slot(uint32_t index) const {
    const Address start = is_near_slot(index) ? address_of(this) : address_of(far_vtable.get());
    return *at_address<Link<Method>>(start + slot_offset(index));
  }

  bool is_interface() const { return (access & AccessFlags::kInterface) != 0; }
  bool is_abstract() const { return (access & AccessFlags::kAbstract) != 0; }
  bool is_final() const { return (access & AccessFlags::kFinal) != 0; }
  bool is_primitive() const { return kind == ClassKind::kPrimitive; }
  bool is_array() const {
    return kind == ClassKind::kReferenceArray || kind == ClassKind::kPrimitiveArray;
  }
  bool is_primary() const { return depth < kDisplaySize; }
  bool is_initialized() const { return load_acquire(state) == ClassState::kInitialized; }
  uint32_t instance_size() const { return align_up(fields_end, object_alignment()); }

  const SecondarySuper* find_secondary(const Class& type) const {
    const auto* entry = at_address<SecondarySuper>(address_of(&*secondary_supers) +
                                                   (type.secondary_hash & secondary_mask));
    while (entry->type != nullptr && entry->type != &type) ++entry;
    return entry->type == nullptr ? nullptr : entry;
  }

  bool is_subtype_of(const Class& type) const {
    return type.is_primary() ? display[type.depth] == &type : find_secondary(type) != nullptr;
  }

  // The newest version's constant pool, which matches the attributes of the class and its members.
  // For bytecode, use Method::pool.
  classfile::ConstantPool pool() const {
    return version == nullptr ? classfile::ConstantPool{} : version->pool();
  }
  classfile::Attributes attributes() const {
    return version == nullptr ? classfile::Attributes{} : version->attributes();
  }
  // The name that Class.getName returns.
  std::string external_name() const;
};

inline Class& class_of(Ref object) {
  return Class::from_id(load_relaxed(object.header()).class_id());
}

// The linker injects these two fields of java.lang.Class first, so that their offsets are
// constants.
inline constexpr uint32_t kMirrorClassOffset = 4;      // The Link<Class> that a mirror stands for.
inline constexpr uint32_t kMirrorConstantsOffset = 8;  // An Object[] of resolved constants.

inline Class& class_from_mirror(Ref mirror) {
  return *mirror.field<Link<Class>>(kMirrorClassOffset);
}

}  // namespace bromo
