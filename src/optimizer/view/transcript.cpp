#include "optimizer/view/transcript.h"

#include <algorithm>
#include <bit>

#include "heap/access.h"
#include "layout/metadata/loader.h"
#include "linker/loading/loading.h"
#include "linker/tables/well_known.h"

namespace bromo::optimizer {
namespace {

constexpr size_t kUsualCount = 128;

}  // namespace

Transcript::Transcript(Thread& thread, Class& holder)
    : thread_{thread}, noted_(2 * kUsualCount), class_numbers_(kUsualCount) {
  describe(&holder);
}

void Transcript::give_up(std::string_view reason) {
  if (obstacle_.empty()) obstacle_ = reason;
}

bool Transcript::has_room(size_t count) {
  if (count >= MethodNumber::kHandlePrimitive) give_up("it is too large");
  return obstacle_.empty();
}

void Transcript::add(AnsweredQuestion answered, std::string_view text) {
  const uint64_t key =
      digest(text, digest_numbers(std::bit_cast<uint64_t>(answered.question), answered.answer));
  if (!obstacle_.empty() || !noted_.insert(key).second) return;
  if (!text.empty()) {
    answered.question.operand = static_cast<uint32_t>(texts_.size());
    texts_.append(text).push_back('\0');
  }
  answers_.push_back(answered);
}

// --- Answers

uint64_t Transcript::describe(Class* type) {
  if (type == nullptr) return 0;
  if (const auto known = class_numbers_.find(type); known != class_numbers_.end()) {
    return classes_[known->second].description;
  }
  if (type->is_redefined) give_up("a class has been redefined");
  if (!has_room(classes_.size())) return 0;
  if (can_be_unloaded(linker::element_class(*type))) heap::mirror_of(thread_, *type);
  const auto number = static_cast<ClassNumber>(classes_.size());
  class_numbers_[type] = number;
  classes_.push_back({type, 0});

  uint64_t sum = digest_numbers(number, type->digest, describe(type->super.get()));
  for (Class* interface : type->interfaces) sum = digest_numbers(sum, describe(interface));
  if (type->is_array()) sum = digest_numbers(sum, describe(type->component.get()));
  return classes_[number].description = sum;
}

uint64_t Transcript::describe(Method* method) {
  if (method->handle_primitive != HandlePrimitive::kNone &&
      std::ranges::find(handle_primitives_, method) == handle_primitives_.end() &&
      has_room(handle_primitives_.size())) {
    handle_primitives_.push_back(method);
  }
  const uint64_t holder = describe(method->holder.get());
  const MethodNumber number = number_of(*method);
  const uint64_t sum =
      digest_numbers(holder, number.holder, number.index, method->handle_primitive);
  return number.holder == MethodNumber::kHandlePrimitive ? digest(method->descriptor->text(), sum)
                                                         : sum;
}

uint64_t Transcript::describe(Ref object) {
  if (object.is_null()) return 0;
  if (const KnownObject* known = find(object)) return known->description;
  if (!has_room(objects_.size())) return 0;
  Class& type = class_of(object);
  uint64_t sum = digest_numbers(objects_.size(), describe(&type));
  if (type.is_array()) sum = digest_numbers(sum, heap::array_length(object));
  if (type.kind == ClassKind::kMirror)
    sum = digest_numbers(sum, describe(&class_from_mirror(object)));
  objects_.push_back({thread_.handle(object), sum, false});
  return sum;
}

// --- Numbers

const Transcript::KnownObject* Transcript::find(Ref object) const {
  const auto found = std::ranges::find_if(
      objects_, [&](const KnownObject& each) { return each.handle.peek() == object; });
  return found == objects_.end() ? nullptr : &*found;
}

ClassNumber Transcript::number_of(Class& type) {
  if (!obstacle_.empty()) return {};  // Not even the first class may have a number.
  if (!knows(type) && type.loader->is_boot() && !linker::element_class(type).is_hidden) {
    note({type.is_primitive() ? Topic::kFindPrimitive : Topic::kFindClass, 0,
          class_numbers_[linker::well_known.object]},
         type.name->text(), &type);
  }
  const auto known = class_numbers_.find(&type);
  if (known != class_numbers_.end()) return known->second;
  give_up("it uses a class that was not observed");
  return {};
}

ObjectNumber Transcript::number_of(Ref object) {
  if (const KnownObject* known = find(object))
    return static_cast<ObjectNumber>(known - objects_.data());
  give_up("it uses an object that was not observed");
  return {};
}

MethodNumber Transcript::number_of(const Method& method) {
  const LinkSpan<Method>& declared = method.holder->methods;
  if (&method >= declared.begin() && &method < declared.end()) {
    return {number_of(*method.holder), static_cast<uint16_t>(&method - declared.begin())};
  }
  const auto primitive = std::ranges::find(handle_primitives_, &method);
  if (primitive == handle_primitives_.end()) give_up("it uses a method that no class declares");
  return {MethodNumber::kHandlePrimitive,
          static_cast<uint16_t>(primitive - handle_primitives_.begin())};
}

Method& Transcript::method_at(MethodNumber number) const {
  return number.holder == MethodNumber::kHandlePrimitive
             ? *handle_primitives_[number.index]
             : class_at(number.holder).methods[number.index];
}

void Transcript::mark_literal(Ref object) {
  if (const KnownObject* known = find(object)) objects_[known - objects_.data()].is_literal = true;
}

}  // namespace bromo::optimizer
