// What a compilation asks the VM, as plain data. Each topic is a function of VmView.
#pragma once

#include <cstdint>

namespace bromo::optimizer {

enum class Topic : uint8_t {
  // About a class. The operand is a method's index, above a pool index or a bci if one is needed.
  kResolveClass,
  kResolveField,  // `detail` is the opcode.
  kResolveCall,
  kLoadConstant,
  kIsPlainCode,
  kIsNeverOverridden,
  kIsInitialized,
  kSoleSubtype,
  kArrayClass,
  kMirror,
  // The operand is a text.
  kFindClass,      // A name, which the subject's loader knows.
  kFindPrimitive,  // A keyword.
  kGuessClass,     // The bytes of a Class::digest.
  // About an object.
  kRead,  // `detail` is the ValueKind, and the operand the offset.
  kWatchCallSite,
  kHandleEntry,
  kMemberTarget,
  // About the VM.
  kMayCatchUnseen,
};

struct Question {
  Topic topic;
  uint8_t detail = 0;
  uint16_t subject = 0;  // A number in the transcript.
  uint32_t operand = 0;
};

struct AnsweredQuestion {
  Question question;
  uint64_t answer;
};

}  // namespace bromo::optimizer
