// The records and the lock that only the linker uses.
#pragma once

#include "base/mutex.h"
#include "layout/metadata/loader.h"
#include "layout/metadata/metadata_arena.h"
#include "layout/metadata/method.h"
#include "linker/tables/member_index.h"
#include "linker/tables/symbols.h"
#include "threads/thread.h"

namespace bromo {

// Where the next fields go. Alignment leaves at most one hole of each size.
struct FieldSpace {
  uint32_t end;
  uint32_t holes[3];  // The offsets of a free 1, 2 and 4 bytes; 0 if there is none.
};

// A LinkageError that every later attempt at the same resolution must repeat.
struct ResolutionFailure {
  Link<ResolutionFailure> next;
  uint32_t site;            // A pool index, or the link of an invokedynamic instruction.
  uint32_t error_constant;  // An index into the mirror's constants.
};

struct ClassLinkage {
  Link<uint32_t> method_keys;  // `member_key` of each method, to search without touching any.
  linker::MemberIndex method_index;
  linker::MemberIndex field_index;
  LinkSpan<Link<Class>> all_interfaces;  // Each interface comes after its own superinterfaces.
  Link<Method> initializer;

  uint64_t file_digest;  // Of the first version's class file.
  Thread* initializing_thread;
  FieldSpace instance_space;
  uint32_t initialization_error;  // An index into the mirror's constants, or 0.
  // What ran out, if that is why there is no `initialization_error`.
  enum class Shortage : uint8_t { kNone, kHeap, kStack } initialization_shortage;
  // Whether a superclass has a package-private method with the signature of one of its methods.
  bool redeclares_package_private;
  uint16_t itable_length;
  // This class and all its superclasses are known to have subtypes, and many that are concrete.
  bool are_subtype_words_final;
  bool needs_verification;
  bool declares_instance_bodies;  // An interface that is initialised with its implementors.
};

}  // namespace bromo

namespace bromo::linker {

// A leaf lock for every change of dictionaries, packages, modules, constraints, lists of classes
// and failures. Readers of the tables in metadata need no lock.
extern Mutex tables_mutex;

inline uint32_t member_key(uint32_t name_hash, uint32_t descriptor_hash) {
  return name_hash * 31 + descriptor_hash;
}

// A method's name and descriptor, hashed once for a search through several classes.
struct Signature {
  Signature(std::string_view method_name, std::string_view method_descriptor)
      : name{method_name},
        descriptor{method_descriptor},
        key{member_key(hash_text(name), hash_text(descriptor))} {}
  explicit Signature(const Method& method)
      : name{method.name->text()},
        descriptor{method.descriptor->text()},
        key{member_key(method.name->hash, method.descriptor->hash)} {}

  std::string_view name;
  std::string_view descriptor;
  uint32_t key;
};

Method* find_declared_method(const Class& type, const Signature& signature);

// Whether a method is neither static nor private, nor a constructor.
inline bool is_overridable(uint16_t access, std::string_view name) {
  return (access & (AccessFlags::kStatic | AccessFlags::kPrivate)) == 0 && name[0] != '<';
}

// Returns the methods of `type`'s superinterfaces with that signature that no subinterface among
// them redeclares (JVMS 5.4.3.3), and that are not abstract.
std::vector<Method*> maximally_specific_defaults(const Class& type, const Signature& signature);

// Returns "interface", "abstract class" or "class".
const char* kind_word(const Class& type);

// Throws StackOverflowError near the stack's end. For the linker's own recursions, whose depth a
// class file chooses and which may run no Java code.
inline Throws<void> check_recursion_depth(Thread& thread) {
  const Address floor = thread.stack_bottom + Thread::kNativeStackBytes / 2;
  if (address_of(__builtin_frame_address(0)) < floor) return thread.raise(Error::kStackOverflow);
  return {};
}

}  // namespace bromo::linker
