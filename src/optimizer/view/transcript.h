// The questions that one compilation has put to the VM, in a form that another run can ask again.
//
// Classes and objects are numbered as they first appear in answers, and a class brings along its
// supertypes and component. An answer is a digest of these numbers and of the classes' contents.
// So two runs that give the same answers have classes and objects that match one to one, with the
// same subtype relations, layouts and bytecode.
#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <string>
#include <vector>

#include "base/digest.h"
#include "base/index.h"
#include "base/number_hash.h"
#include "optimizer/view/question.h"
#include "threads/thread.h"

namespace bromo::optimizer {

enum ClassNumber : uint16_t {};
void is_index(ClassNumber);
enum ObjectNumber : uint16_t {};

// A method, by its holder's number and its place there.
struct MethodNumber {
  // As `holder`: no class declares the method, and `index` is among the transcript's primitives.
  static constexpr ClassNumber kHandlePrimitive{UINT16_MAX};

  ClassNumber holder;
  uint16_t index;
};

class Transcript : Immovable {
 public:
  // `holder` is class 0. A local handle keeps alive all that gets a number.
  Transcript(Thread& thread, Class& holder);

  // Why no other run can use the code, or null. Once there is an obstacle, numbers mean nothing.
  const char* obstacle() const { return obstacle_.empty() ? nullptr : obstacle_.c_str(); }
  void give_up(std::string_view reason);

  std::span<const AnsweredQuestion> answers() const { return answers_; }
  std::string_view texts() const { return texts_; }

  // The same answer to the same question is noted once. `text` becomes the operand, unless empty.
  template <typename... Answers>
  void note(Question question, std::string_view text, Answers... answers) {
    uint64_t sum = 0;
    ((sum = digest_numbers(sum, describe(answers))), ...);
    add({question, sum}, text);
  }

  bool knows(const Class& type) const { return class_numbers_.contains(&type); }
  // Only what has appeared in an answer has a number. A class of the boot loader gets one on
  // demand.
  ClassNumber number_of(Class& type);
  ObjectNumber number_of(Ref object);
  MethodNumber number_of(const Method& method);

  size_t class_count() const { return classes_.size(); }
  Class& class_at(ClassNumber number) const { return *classes_[number].type; }
  Handle object_at(ObjectNumber number) const { return objects_[number].handle; }
  Method& method_at(MethodNumber number) const;
  std::span<Method* const> handle_primitives() const { return handle_primitives_; }

  // Whether the object's contents come from a class file or the library, and not from the run.
  bool is_literal(Ref object) {
    return !objects_.empty() && objects_[number_of(object)].is_literal;
  }
  void mark_literal(Ref object);

 private:
  struct KnownClass {
    Class* type;
    uint64_t description;
  };
  struct KnownObject {
    Handle handle;
    uint64_t description;
    bool is_literal;
  };

  uint64_t describe(Class* type);
  uint64_t describe(Method* method);
  uint64_t describe(Ref object);
  static uint64_t describe(uint64_t number) { return number; }

  const KnownObject* find(Ref object) const;
  bool has_room(size_t count);
  void add(AnsweredQuestion answered, std::string_view text);

  Thread& thread_;
  std::string obstacle_;
  std::vector<AnsweredQuestion> answers_;
  std::string texts_;  // Each text ends with a NUL.
  tsl::robin_set<uint64_t> noted_;

  std::vector<KnownClass> classes_;
  tsl::robin_map<const Class*, ClassNumber, NumberHash> class_numbers_;
  std::vector<KnownObject> objects_;
  std::vector<Method*> handle_primitives_;
};

}  // namespace bromo::optimizer
