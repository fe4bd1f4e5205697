// Names the types that one class uses, and relates them. Loading a class can run Java code or fail,
// so loading is put off until names alone cannot answer.
#pragma once

#include <string>

#include "base/arena.h"
#include "classfile/verify/type.h"
#include "classfile/verify/verdict.h"
#include "classfile/verify/verifier.h"

namespace bromo::classfile {

struct Signature {
  std::span<const Type> parameters;  // One for each parameter, however many slots it takes.
  Type result;                       // kTopType for void.
};

class TypeSystem : Immovable {
 public:
  TypeSystem(const ClassFile& file, ClassHierarchy& hierarchy, Verdict& verdict);
  ~TypeSystem();

  const ClassFile& file() const { return file_; }
  Verdict& verdict() { return verdict_; }
  Type current() const { return current_; }
  Type object() const { return object_; }

  // `name` is as in a class entry of the pool, and outlives the TypeSystem.
  Type named(std::string_view name);
  Type of_class_entry(PoolIndex index);
  // These two functions take the pool index of the descriptor's Utf8 entry.
  Type of_field_descriptor(PoolIndex index);
  const Signature& of_method_descriptor(PoolIndex index);

  // `type` is a kNamed type.
  std::string_view name(Type type) const { return names_[type.payload()].text; }
  Type array_of(Type element);
  // Whether the type is null, or arrays whose elements' descriptor starts with one of `letters`.
  bool is_array_of(Type type, std::string_view letters) const;
  // Returns the element type of `array`, which is null or arrays of references.
  Type element_of(Type array);

  // Any class is assignable to an interface: calls check that as they run.
  bool is_assignable(Type from, Type to) { return from == to || is_different_assignable(from, to); }
  // Returns the least type that both are assignable to. May load the named classes, so that a
  // missing one is an error.
  Type merge(Type a, Type b);

  // `type` is a kNamed type, and not an array. Loads the class.
  bool is_interface(Type type);

  // Whether `receiver` may be used to reach a member of `holder` (JVMS 4.10.1.8).
  bool passes_protected_check(Type holder, NameAndType member, Type receiver);

  std::string describe(Type type) const;

 private:
  struct Name {
    std::string_view text;
    ClassToken loaded = ClassToken::kNone;
  };
  struct NameIndex;

  Type named_by_copy(std::string_view name);
  Type of_descriptor(std::string_view descriptor);
  bool is_array(Type named_type) const { return name(named_type)[0] == '['; }
  // Returns the named types that `type` stands for.
  std::span<const Type> alternatives(const Type& type) const;
  Type union_of(std::span<const Type> a, std::span<const Type> b);
  bool is_different_assignable(Type from, Type to);
  bool is_named_assignable(Type from, Type to);
  ClassToken load(Type type);
  ClassToken superclass_named(std::string_view name);

  const ClassFile& file_;
  ConstantPool pool_;
  ClassHierarchy& hierarchy_;
  Verdict& verdict_;
  Arena arena_;
  NameIndex* name_index_;
  ArenaVector<Name> names_{arena_};
  ArenaVector<std::span<const Type>> unions_{arena_};
  // Caches, by pool index. kTopType and null stand for what is not known yet.
  std::span<Type> entry_types_;
  std::span<const Signature*> signatures_;
  Type current_;
  Type object_;
};

}  // namespace bromo::classfile
