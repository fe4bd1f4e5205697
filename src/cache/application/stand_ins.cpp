#include "cache/application/stand_ins.h"

#include "classfile/bytecode_stream.h"
#include "layout/metadata/metadata_arena.h"
#include "linker/classes/class_factory.h"
#include "linker/resolution/resolution.h"

namespace bromo::cache {
namespace {

using classfile::Opcode;

// Code that calls a stand-in cannot be cached, so the method that has the call is never inlined.
const ResolvedCall* find_call(const Class& user, std::string_view caller, std::string_view callee) {
  const ResolvedCall* call = nullptr;
  for (Method& method : user.methods) {
    if (method.name->text() != caller) continue;
    const std::span<const uint8_t> bytecode = method.code().bytecode;
    for (const classfile::Instruction instruction : classfile::BytecodeStream{bytecode}) {
      const Opcode opcode = instruction.opcode();
      const bool is_call = classfile::is_invoke(opcode) && opcode != Opcode::kInvokedynamic;
      if (is_call && method.pool().member_ref(instruction.pool_index()).name == callee) {
        call = linker::try_resolve_call(method, &bytecode[instruction.bci()]);
        method.is_dont_inline = true;
        break;
      }
    }
  }
  return call;
}

}  // namespace

Method* link_stand_in(const Class& user, std::string_view caller, std::string_view callee,
                      Address function) {
  auto* call = const_cast<ResolvedCall*>(find_call(user, caller, callee));
  if (call == nullptr) return nullptr;
  Method* original = call->method;
  Method* made = original->holder->arena->make<Method>();
  if (made == nullptr) return nullptr;
  Method& stand_in = *made;
  stand_in = *original;
  stand_in.access = AccessFlags::kPrivate | AccessFlags::kNative | AccessFlags::kSynthetic |
                    (original->access & AccessFlags::kStatic);
  stand_in.bytecode = stand_in.code_attribute = nullptr;
  stand_in.bytecode_length = 0;
  stand_in.dispatch_index = kNoDispatchIndex;
  stand_in.is_hidden = true;
  linker::make_cold(stand_in);
  stand_in.native_function = function;
  call->method = &stand_in;
  if (call->special_target != nullptr) call->special_target = &stand_in;
  call->dispatch = Dispatch::kDirect;
  return original;
}

}  // namespace bromo::cache
