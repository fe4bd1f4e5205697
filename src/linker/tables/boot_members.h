// Classes of the boot loader and their members, named where they are used and looked up once:
//
//   constinit BootClass thread_class{"java/lang/Thread"};
//   BootField thread_name{thread_class, "name"};
//   BootMethod thread_exit{thread_class, "exit", "()V"};
//
// A member is a global, which enlists itself for `find_missing_members`. The build runs that check,
// so a class library that lacks a member is refused there. At run time a missing member is fatal.
#pragma once

#include <initializer_list>

#include "threads/java_call.h"

namespace bromo::linker {

class BootClass : Immovable {
 public:
  // `name` may also be an array's descriptor.
  constexpr explicit BootClass(const char* name) : name_{name} {}

  Throws<Class*> load(Thread& thread);
  // Loads and initialises the class.
  Throws<Class*> initialize(Thread& thread);
  // Initialises the class, and makes an instance without running a constructor.
  Throws<Handle> allocate(Thread& thread);
  // Allocates an array with elements of this class.
  Throws<Handle> allocate_array(Thread& thread, int32_t length);

  // The next three functions reach no safepoint.
  Class* if_loaded() {
    Class* type = load_acquire(class_);
    return type != nullptr ? type : find();
  }
  bool is_supertype_of(const Class& type) {
    const Class* self = if_loaded();
    return self != nullptr && type.is_subtype_of(*self);
  }
  bool is_instance(Ref object) { return !object.is_null() && is_supertype_of(class_of(object)); }

  const char* name() const { return name_; }

 private:
  Class* find();

  const char* name_;
  Class* class_ = nullptr;
};

// A field that the class itself declares. The class is loaded already, as it is whenever there is
// an instance, so nothing here reaches a safepoint. Nothing initialises the class either.
class BootField : Immovable {
 public:
  BootField(BootClass& holder, const char* name);

  const Field& field() {
    const Field* found = load_acquire(field_);
    return found != nullptr ? *found : find();
  }
  uint32_t offset() { return field().offset; }
  // Returns the object to pass for a static field: the holder's mirror.
  Ref statics() { return field().holder->mirror; }

  // Returns a reference to a primitive field, for any kind of access: `priority.at<int32_t>(holder)
  // = 5`. A boolean is a `bool`, a char a `uint16_t`.
  template <typename T>
  T& at(Ref object) {
    BROMO_ASSERT(field().kind != ValueKind::kReference && sizeof(T) == size_in_bytes(field().kind));
    return object.field<T>(offset());
  }

  // `get` and `set` are for a reference field.
  Ref get(Ref object);
  void set(Ref object, Ref value);
  Handle get(Thread& thread, Handle object) { return thread.handle(get(object.peek())); }
  void set(Handle object, Handle value) { set(object.peek(), value.peek()); }

 private:
  friend std::string find_missing_members(Thread& thread);

  const Field& find();

  BootClass* holder_;
  const char* name_;
  const Field* field_ = nullptr;
  BootField* next_;
};

// A method or constructor that the class itself declares.
class BootMethod : Immovable {
 public:
  BootMethod(BootClass& holder, const char* name, const char* descriptor);

  // Loads and links the class.
  Throws<Method*> load(Thread& thread);
  // Whether `method` is this method. Reaches no safepoint.
  bool is(const Method& method);

  // Initialises the class of a static method. Dispatches an instance method on the first argument,
  // which is not null.
  Throws<JavaValue> call(Thread& thread, std::initializer_list<JavaValue> arguments = {});
  // Allocates an instance and runs this constructor on it. `arguments` has no receiver.
  Throws<Handle> construct(Thread& thread, std::initializer_list<JavaValue> arguments = {});

 private:
  friend std::string find_missing_members(Thread& thread);

  Method& find(const Class& holder);

  BootClass* holder_;
  const char* name_;
  const char* descriptor_;
  Method* method_ = nullptr;
  BootMethod* next_;
};

// Returns a line for each member that the VM names and the class library lacks. Loads the members'
// classes.
std::string find_missing_members(Thread& thread);

}  // namespace bromo::linker
