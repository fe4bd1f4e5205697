// What a compilation asks the VM, as plain data. Each topic is a function of VmView.
#pragma once

#include <cstdint>

namespace bromo::optimizer {

enum class Topic : uint8_t {
  kResolveClass,
  kResolveField,
  kResolveCall,
  kLoadConstant,
  kIsPlainCode,
  kIsNeverOverridden,
  kIsInitialized,
  kIsOnlyInitialized,
  kSoleSubtype,
  kArrayClass,
  kMirror,
  kFindClass,
  kFindPrimitive,
  kProfiledClass,
  kRead,
  kWatchCallSite,
  kHandleEntry,
  kMemberTarget,
  kMayCatchUnseen,
};

// What a question is about, which gives the meaning of its fields.
enum class About : uint8_t {
  // `subject` is the holder. `operand` is the method's index, above a pool index or a bci.
  kMethod,
  // `operand` is the index of a field, if the question has one.
  kClass,
  // `subject` is a class whose loader is asked, and `operand` the offset of a class's name.
  kName,
  // `operand` is the offset of a primitive type's keyword, or of the bytes of a Class::digest.
  kText,
  // `operand` is the offset of the field or element, if one is read.
  kObject,
  kVm,
};

struct TopicInfo {
  const char* name;
  About about;
};

constexpr TopicInfo info(Topic topic) {
  switch (topic) {
    case Topic::kResolveClass: return {"class", About::kMethod};
    case Topic::kResolveField: return {"field", About::kMethod};
    case Topic::kResolveCall: return {"call", About::kMethod};
    case Topic::kLoadConstant: return {"constant", About::kMethod};
    case Topic::kIsPlainCode: return {"plain code", About::kMethod};
    case Topic::kIsNeverOverridden: return {"never overridden", About::kMethod};
    case Topic::kIsInitialized: return {"initialised", About::kClass};
    case Topic::kIsOnlyInitialized: return {"field only initialised", About::kClass};
    case Topic::kSoleSubtype: return {"sole subtype", About::kClass};
    case Topic::kArrayClass: return {"array class", About::kClass};
    case Topic::kMirror: return {"mirror", About::kClass};
    case Topic::kFindClass: return {"find", About::kName};
    case Topic::kFindPrimitive: return {"primitive", About::kText};
    case Topic::kProfiledClass: return {"profiled class", About::kText};
    case Topic::kRead: return {"read", About::kObject};
    case Topic::kWatchCallSite: return {"call site", About::kObject};
    case Topic::kHandleEntry: return {"handle's entry", About::kObject};
    case Topic::kMemberTarget: return {"member's target", About::kObject};
    case Topic::kMayCatchUnseen: break;
  }
  return {"unseen exceptions", About::kVm};
}

struct Question {
  Topic topic;
  uint8_t detail = 0;    // The opcode for kResolveField, and the ValueKind for kRead.
  uint16_t subject = 0;  // The transcript's number for a class or an object.
  uint32_t operand = 0;
};

struct AnsweredQuestion {
  Question question;
  uint64_t answer;
};

}  // namespace bromo::optimizer
