// What the linker has resolved of a class's constant pool.
//
// `ClassVersion::resolved` has one word for each entry: 0 until it is resolved, and then, by tag:
//
//   Class                                    a Link<Class>
//   Fieldref                                 a Link<ResolvedField>
//   Methodref, InterfaceMethodref            a Link<ResolvedCall>
//   InvokeDynamic                            a list of ResolvedCall, one for each instruction
//   String, MethodType, MethodHandle,        an index, never 0, into the mirror's constants; a
//   Dynamic                                  primitive dynamic constant is boxed there
//
// A word is published with a release store, after all that it leads to. Failures stay 0: the
// linker remembers them elsewhere.
#pragma once

#include "layout/metadata/method.h"

namespace bromo {

// Several instructions can share a constant pool entry, and each has checks of its own. So an
// instruction takes its fast path only if its bit is in `permits`. A static instruction's bit is
// set once the holder is initialised.
struct ResolvedField {
  static constexpr uint8_t kRead = 1;
  static constexpr uint8_t kWrite = 2;
  static constexpr uint8_t kInitialize = 4;  // A write from an initialiser: final fields allow it.
  // Shifts the bits above to those of getstatic and putstatic.
  static constexpr uint8_t kStaticShift = 3;

  uint32_t offset;
  Link<Class> holder;
  Link<Field> field;
  ValueKind kind;
  bool is_volatile;
  uint8_t permits;
};

struct ResolvedCall {
  static constexpr uint8_t kVirtual = 1;
  static constexpr uint8_t kSpecial = 2;
  static constexpr uint8_t kStatic = 4;
  static constexpr uint8_t kInterface = 8;

  // The target, or the method from which `dispatch` selects it. For invokedynamic and the
  // polymorphic methods it is a static invoker or a handle primitive. invokespecial calls
  // `special_target` instead.
  Link<Method> method;
  Link<Method> special_target;
  Link<Class> named_class;  // invokeinterface checks that the receiver is an instance of it.

  // If not 0, the index in the mirror's constants of one more argument, to be passed last.
  uint32_t appendix;

  Link<const uint8_t> instruction;  // `instruction` and `next` are for invokedynamic.
  Link<ResolvedCall> next;

  uint16_t argument_slots;  // The receiver included, the appendix not.
  uint8_t result_slots;
  Dispatch dispatch;
  uint8_t permits;
  // In an interface: invokespecial checks the receiver against the calling class.
  bool special_checks_receiver;
};

inline uint32_t& resolved_word(const ClassVersion& from, classfile::PoolIndex index) {
  return from.resolved.get()[index];
}

}  // namespace bromo
