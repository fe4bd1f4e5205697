#include "baseline/x64/template_stubs.h"

#include "codegen/x64/stub_assembler.h"
#include "runtime/entry_points.h"

namespace bromo::x64 {

using enum Condition;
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
      masm.add(k32, kRecordRegister, kRowBytes);
      masm.cmp(k32, id, kTypeRegister);
      masm.jcc(kEqual, found, Distance::kShort);
    }
    masm.cmp(k32, id, 0);
    masm.jcc(kEqual, free, Distance::kShort);
  }
  // The counter of the others follows the last row's.
  static_assert(offsetof(TypeProfile, others) == TypeProfile::kRows * kRowBytes);
  masm.add(k32, kRecordRegister, sizeof(uint32_t));
  masm.bind(found);
  masm.ret();
  masm.bind(free);
  masm.mov(k32, id, kTypeRegister);
  masm.ret();
}

void emit_release_locks(StubAssembler& masm) {
  Label done;
  Label is_synchronized;
  Label unbalanced;
  Label contended;
  masm.cmp(k32, BROMO_FRAME(lock_mark), -1);
  masm.jcc(kEqual, done, Distance::kShort);
  masm.mov(k64, rdx, BROMO_THREAD(lock_top));
  masm.mov(k32, rcx, rdx);
  masm.sub(k32, rcx, BROMO_THREAD(lock_base));
  masm.mov(k32, rax, BROMO_FRAME(method));
  masm.test(k8, BROMO_LINKED(rax, Method, access), AccessFlags::kSynchronized);
  masm.jcc(kNotZero, is_synchronized, Distance::kShort);
  masm.cmp(k32, rcx, BROMO_FRAME(lock_mark));
  masm.jcc(kNotEqual, unbalanced);
  masm.bind(done);
  masm.ret();

  masm.bind(is_synchronized);
  masm.sub(k32, rcx, BROMO_FRAME(lock_mark));
  masm.cmp(k32, rcx, sizeof(LockEntry));
  masm.jcc(kNotEqual, unbalanced);
  masm.mov(k32, rdx, BROMO_MEMBER(rdx, LockEntry, object).plus(-int32_t{sizeof(LockEntry)}));
  masm.unlock_object(rdx, contended);
  masm.ret();

  masm.bind(unbalanced);
  masm.jump_to_runtime(runtime::unlock_at_return);
  masm.bind(contended);
  masm.jump_to_runtime(runtime::monitor_exit, {rdx});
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

}  // namespace bromo::x64
