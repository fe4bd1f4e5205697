#include "codegen/handle_primitives.h"

#include "codegen/sequences/stub_assembler.h"
#include "layout/objects/pinned_fields.h"
#include "runtime/entry_points.h"

namespace bromo::codegen {
namespace {

using enum Predicate;
using enum Size;

constexpr Register kReceiver = kArgumentRegisters[0];
constexpr Register kMember = kResultRegister;
constexpr int32_t kWord = kSlotBytes;

class HandlePrimitives : StubAssembler {
 public:
  void generate();

 private:
  void start(HandlePrimitive primitive) { start_stub(stubs.handle_primitives[raw(primitive)]); }
  void take_last_argument();
  void check_receiver();
  void load_target() {
    load(k32, kMethodRegister, field_address(kMember, kMemberNameTargetOffset));
  }
  void select_and_enter();

  Label null_receiver_;
};

// Moves the last argument to kMember. If it came on the stack, the others there take its place, so
// that the caller still pops what it pushed.
void HandlePrimitives::take_last_argument() {
  constexpr Register kSlots = kTemporary;
  constexpr Register kCursor = kSavedTemporaries[0];
  Label on_stack;
  Label taken;
  load(k16, kSlots, BROMO_LINKED(kMethodRegister, Method, argument_slots));
  branch(kAbove, k32, kSlots, kArgumentRegisterCount, on_stack, Distance::kShort);
  move(k32, kMember, kArgumentRegisters[0]);
  for (uint32_t slot = 1; slot < kArgumentRegisterCount; ++slot) {
    move_if(kAbove, k32, kSlots, slot, k32, kMember, kArgumentRegisters[slot]);
  }
  jump(taken, Distance::kShort);

  bind(on_stack);
  subtract(k32, kSlots, kSlots, kArgumentRegisterCount);
  load_address(k64, kCursor, pushed_by_caller(0));
  load(k32, kMember, Memory{kCursor});
  Label next;
  bind(next);
  decrement_and_branch(kEqual, k32, kSlots, taken, Distance::kShort);
  store(k64, Memory{kCursor}, Memory{kCursor, kWord});
  add(k64, kCursor, kCursor, kWord);
  jump(next);
  bind(taken);
}

void HandlePrimitives::check_receiver() {
  move(k32, kReceiver, kReceiver);
  branch_if_zero(k32, kReceiver, null_receiver_);
}

void HandlePrimitives::select_and_enter() {
  constexpr Register kType = kTemporary;
  constexpr Register kInterface = kSavedTemporaries[0];
  Label not_virtual;
  Label selected;
  Label not_implemented;
  load_class(kType, kReceiver);
  branch(kNotEqual, k32, field_address(kMember, kMemberNameDispatchOffset), raw(Dispatch::kVirtual),
         not_virtual, Distance::kShort);
  select_virtual_method(kMethodRegister, kType);
  jump_to_method();

  bind(not_virtual);
  branch(kEqual, k32, field_address(kMember, kMemberNameDispatchOffset), raw(Dispatch::kDirect),
         selected);
  select_interface_method(kMethodRegister, kType, kInterface, not_implemented);
  bind(selected);
  jump_to_method();

  bind(not_implemented);
  jump_to_runtime(runtime::throw_wrong_receiver, {kReceiver, kInterface});
}

void HandlePrimitives::generate() {
  start(HandlePrimitive::kInvokeBasic);
  check_receiver();
  load_reference(kMember, field_address(kReceiver, kMethodHandleFormOffset));
  load_reference(kMember, field_address(kMember, kLambdaFormEntryOffset));
  load_target();
  jump_to_method();

  start(HandlePrimitive::kLinkToSpecial);
  check_receiver();
  start(HandlePrimitive::kLinkToStatic);
  take_last_argument();
  load_target();
  jump_to_method();

  start(HandlePrimitive::kLinkToVirtual);
  start(HandlePrimitive::kLinkToInterface);
  check_receiver();
  take_last_argument();
  load_target();
  select_and_enter();

  start(HandlePrimitive::kLinkToNative);
  take_last_argument();
  jump(field_address(kMember, kNativeEntryPointStubOffset));

  bind(null_receiver_);
  jump_to_runtime(runtime::throw_null_pointer);
  install(CodeKind::kStub, "method handle primitives");
}

}  // namespace

void generate_handle_primitives() { HandlePrimitives{}.generate(); }

}  // namespace bromo::codegen
