#include "codegen/x64/handle_primitives.h"

#include "codegen/x64/stub_assembler.h"
#include "layout/objects/pinned_fields.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {
namespace {

using enum Condition;
using enum Size;

constexpr Register kReceiver = kArgumentRegisters[0];
constexpr Register kMember = rax;
constexpr int32_t kWord = kSlotBytes;
constexpr int32_t kRegisterSlots = kArgumentRegisters.size();

class HandlePrimitives : StubAssembler {
 public:
  void generate();

 private:
  void start(HandlePrimitive primitive) { start_stub(stubs.handle_primitives[raw(primitive)]); }
  void take_last_argument();
  void check_receiver();
  void load_target() { mov(k32, kMethodRegister, field_address(kMember, kMemberNameTargetOffset)); }
  void enter_method() { jump_to_method(); }
  void select_and_enter();

  Label null_receiver_;
};

// Moves the last argument to kMember. If it came on the stack, the others there take its place, so
// that the caller still pops what it pushed.
void HandlePrimitives::take_last_argument() {
  Label on_stack;
  Label taken;
  movzx(r10, k16, BROMO_LINKED(kMethodRegister, Method, argument_slots));
  sub(k64, r10, kRegisterSlots);
  jcc(kGreater, on_stack, Distance::kShort);
  // The red zone serves to index the registers.
  for (int32_t i = 0; i < kRegisterSlots; ++i) {
    mov(k64, Memory{rsp, (i - kRegisterSlots) * kWord}, kArgumentRegisters[i]);
  }
  mov(k32, kMember, Memory{rsp, r10, Scale::k8, -kWord});
  jmp(taken, Distance::kShort);

  bind(on_stack);
  lea(k64, r12, Memory{rsp, kWord});
  mov(k32, kMember, Memory{r12});
  Label next;
  bind(next);
  sub(k32, r10, 1);
  jcc(kZero, taken, Distance::kShort);
  move(k64, Memory{r12}, Memory{r12, kWord});
  add(k64, r12, kWord);
  jmp(next);
  bind(taken);
}

void HandlePrimitives::check_receiver() {
  mov(k32, kReceiver, kReceiver);
  test(k32, kReceiver, kReceiver);
  jcc(kZero, null_receiver_);
}

void HandlePrimitives::select_and_enter() {
  constexpr Register kType = r10;
  constexpr Register kInterface = r12;
  Label not_virtual;
  Label selected;
  Label not_implemented;
  load_class(kType, kReceiver);
  cmp(k32, field_address(kMember, kMemberNameDispatchOffset), raw(Dispatch::kVirtual));
  jcc(kNotEqual, not_virtual, Distance::kShort);
  select_virtual_method(kMethodRegister, kType);
  enter_method();

  bind(not_virtual);
  cmp(k32, field_address(kMember, kMemberNameDispatchOffset), raw(Dispatch::kDirect));
  jcc(kEqual, selected);
  select_interface_method(kMethodRegister, kType, kInterface, not_implemented);
  bind(selected);
  enter_method();

  bind(not_implemented);
  jump_to_runtime(runtime::throw_wrong_receiver, {kReceiver, kInterface});
}

void HandlePrimitives::generate() {
  start(HandlePrimitive::kInvokeBasic);
  check_receiver();
  load_reference(kMember, field_address(kReceiver, kMethodHandleFormOffset));
  load_reference(kMember, field_address(kMember, kLambdaFormEntryOffset));
  load_target();
  enter_method();

  start(HandlePrimitive::kLinkToSpecial);
  check_receiver();
  start(HandlePrimitive::kLinkToStatic);
  take_last_argument();
  load_target();
  enter_method();

  start(HandlePrimitive::kLinkToVirtual);
  start(HandlePrimitive::kLinkToInterface);
  check_receiver();
  take_last_argument();
  load_target();
  select_and_enter();

  start(HandlePrimitive::kLinkToNative);
  take_last_argument();
  jmp(field_address(kMember, kNativeEntryPointStubOffset));

  bind(null_receiver_);
  jump_to_runtime(runtime::throw_null_pointer);
  install(CodeKind::kStub, "method handle primitives");
}

}  // namespace

void generate_handle_primitives() { HandlePrimitives{}.generate(); }

}  // namespace bromo::x64
