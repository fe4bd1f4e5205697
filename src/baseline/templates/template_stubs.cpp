#include "baseline/templates/template_stubs.h"

#include "codegen/sequences/stub_assembler.h"
#include "runtime/entry_points.h"

namespace bromo::baseline {

using codegen::StubAssembler;
using enum Predicate;
using enum Size;

TemplateStubs template_stubs;

namespace {

void emit_find_type_row(StubAssembler& masm) {
  constexpr int32_t kRowBytes = sizeof(TypeProfile::Row);
  const Memory id = BROMO_LINKED(kRecordRegister, TypeProfile::Row, id);
  Label free;
  Label found;
  for (uint32_t row = 0; row < TypeProfile::kRows; ++row) {
    if (row != 0) {
      masm.add(k32, kRecordRegister, kRecordRegister, kRowBytes);
      masm.branch(kEqual, k32, id, kTypeRegister, found, Distance::kShort);
    }
    masm.branch_if_zero(k32, id, free, Distance::kShort);
  }
  // The counter of the others follows the last row's.
  static_assert(offsetof(TypeProfile, others) == TypeProfile::kRows * kRowBytes);
  masm.add(k32, kRecordRegister, kRecordRegister, sizeof(uint32_t));
  masm.bind(found);
  masm.ret();
  masm.bind(free);
  masm.store(k32, id, kTypeRegister);
  masm.ret();
}

void emit_release_locks(StubAssembler& masm) {
  constexpr Register kMethod = kResultRegister;
  constexpr Register kTopThenObject = kArgumentRegisters[2];
  constexpr Register kLockBytes = kArgumentRegisters[3];
  Label done;
  Label is_synchronized;
  Label unbalanced;
  Label contended;
  masm.branch(kEqual, k32, BROMO_FRAME(lock_mark), TemplateFrame::kNoLocks, done, Distance::kShort);
  masm.load(k64, kTopThenObject, BROMO_THREAD(lock_top));
  masm.subtract(k32, kLockBytes, kTopThenObject, BROMO_THREAD(lock_base));
  masm.load(k32, kMethod, BROMO_FRAME(method));
  masm.branch(kAnySet, k8, BROMO_LINKED(kMethod, Method, access), AccessFlags::kSynchronized,
              is_synchronized, Distance::kShort);
  masm.branch(kNotEqual, k32, kLockBytes, BROMO_FRAME(lock_mark), unbalanced);
  masm.bind(done);
  masm.ret();

  masm.bind(is_synchronized);
  masm.subtract(k32, kLockBytes, kLockBytes, BROMO_FRAME(lock_mark));
  masm.branch(kNotEqual, k32, kLockBytes, sizeof(LockEntry), unbalanced);
  masm.load(k32, kTopThenObject,
            BROMO_MEMBER(kTopThenObject, LockEntry, object).plus(-int32_t{sizeof(LockEntry)}));
  masm.unlock_object(kTopThenObject, contended);
  masm.ret();

  masm.bind(unbalanced);
  masm.jump_to_runtime(runtime::unlock_at_return);
  masm.bind(contended);
  masm.jump_to_runtime(runtime::monitor_exit, {kTopThenObject});
}

}  // namespace

void generate_template_stubs() {
  StubAssembler masm;
  masm.start_stub(template_stubs.throw_null_pointer);
  masm.jump_to_runtime(runtime::throw_null_pointer);
  masm.start_stub(template_stubs.throw_index_out_of_bounds);
  masm.jump_to_runtime(runtime::throw_index_out_of_bounds, {kRecordRegister, kScratch});
  masm.start_stub(template_stubs.find_type_row);
  emit_find_type_row(masm);
  masm.start_stub(template_stubs.release_locks);
  emit_release_locks(masm);
  masm.install(CodeKind::kStub, "template subroutines");
}

}  // namespace bromo::baseline
