#include "unit/heap/test_heap.h"

#include "base/check.h"
#include "base/options/options.h"
#include "heap/cycles/collector_state.h"
#include "threads/stubs.h"

namespace bromo::heap {
namespace {

// A class, its name and its runs share one block.
constexpr size_t kBlockBytes = 512;
constexpr size_t kNameOffset = 320;
constexpr size_t kRunsOffset = 384;
static_assert(sizeof(Class) <= kNameOffset);

TestHeap* current = nullptr;

}  // namespace

TestHeap::TestHeap(size_t max_bytes, uint32_t processors) {
  current = this;
  BROMO_CHECK(reserve_address_space());
  mutable_options().max_heap_bytes = max_bytes;
  mutable_options().processor_count = processors;
  mutable_options().verify_heap = true;
  BROMO_CHECK(initialize());
  install_hooks();
  old_cycles_at_start = gc.old_cycle.ended_count();
  thread = &Thread::attach();

  class_class = nullptr;
  class_class = define_root(ClassKind::kMirror, kStaticReference, {{kMirrorConstantsOffset, 1}});
  empty = define_root(ClassKind::kInstance, kFirstFieldOffset, {});
  node = define_root(ClassKind::kInstance, kRight + sizeof(Ref), {{kLeft, 2}});
  objects = define_array(ValueKind::kReference);
  bytes = define_array(ValueKind::kByte);
  longs = define_array(ValueKind::kLong);
  soft = define_reference(ReferenceStrength::kSoft);
  weak = define_reference(ReferenceStrength::kWeak);
  finalizer = define_reference(ReferenceStrength::kFinal);
  phantom = define_reference(ReferenceStrength::kPhantom);
  reference_layout = {kReferent, kNext, kDiscovered, soft, kTimestamp, kStaticLong};
}

TestHeap::~TestHeap() {
  mutable_options().verify_heap = false;
  finish_collections();
  for (RootTable* table = RootTable::first(); table != nullptr; table = table->next()) {
    table->visit_all([](Ref& slot) { slot = Ref{}; });
    table->take_cleared_count();
  }
  thread->detach();
  reference_layout = {};
  for (const Address block : blocks_) free_block(Space::kClasses, block, kBlockBytes);
  mutable_options() = {};
}

void TestHeap::begin_evacuation(void (*adjust)(EvacuationPlan&)) {
  finish_evacuation();
  const ThreadListScope turn{*thread};
  const auto copy_eden = [](EvacuationPlan& plan) { plan.eden_stays = false; };
  heap::collect_young(*thread, Cause::kAllocation, adjust != nullptr ? adjust : +copy_eden);
}

void TestHeap::step_until(FunctionRef<bool()> condition) {
  while (!condition()) BROMO_CHECK(help_collect(*thread, 0) != Progress::kDone || condition());
}

void TestHeap::finish_evacuation() {
  step_until([] { return !gc.evacuation.is_active(); });
}

void TestHeap::finish_collections() {
  while (help_collect(*thread, os::kNoDeadline) != Progress::kDone) {
  }
}

void TestHeap::collect_old() {
  finish_collections();
  gc.old_cycle.request(Cause::kOldGrowth);
  finish_collections();
}

void TestHeap::install_hooks() {
  hooks.visit_root_classes = [](FunctionRef<void(const Class&)> visit) {
    for (const Class* type : current->roots_) visit(*type);
  };
  hooks.unlink_dead_classes = [](FunctionRef<bool(Ref)> is_live) {
    std::erase_if(current->unloadable, [&](const Class* type) { return !is_live(type->mirror); });
  };
  bromo::hooks.thread_attached = attach_thread;
  bromo::hooks.thread_detaching = detach_thread;
  bromo::hooks.process_stack = process_stack;
  bromo::hooks.raise = [](Thread& raiser, Error error, const std::string* message, Handle) {
    current->last_error = format("{}: {}", class_name_of(error), *message);
    raiser.pending_exception = current->empty->mirror;
  };
}

Class& TestHeap::define(ClassKind kind, uint32_t fields_end,
                        const std::vector<ReferenceRun>& runs) {
  const Address block = blocks_.emplace_back(allocate_block(Space::kClasses, kBlockBytes));
  Class& type = *at_address<Class>(block);
  type.name = at_address<const Symbol>(block + kNameOffset);
  type.kind = kind;
  type.display[0] = &type;
  type.fields_end = fields_end;
  type.static_references = {kStaticReference, 1};
  type.statics_end = kStaticLong + sizeof(int64_t);
  std::ranges::copy(runs, at_address<ReferenceRun>(block + kRunsOffset));
  type.reference_runs = std::span{at_address<ReferenceRun>(block + kRunsOffset), runs.size()};

  const HandleScope scope{*thread};
  BROMO_CHECK(allocate_mirror(*thread, class_class != nullptr ? *class_class : type, type));
  return type;
}

Class* TestHeap::define_root(ClassKind kind, uint32_t fields_end,
                             const std::vector<ReferenceRun>& runs) {
  return roots_.emplace_back(&define(kind, fields_end, runs));
}

Class* TestHeap::define_array(ValueKind element_kind) {
  Class* type = define_root(element_kind == ValueKind::kReference ? ClassKind::kReferenceArray
                                                                  : ClassKind::kPrimitiveArray,
                            0, {});
  type->element_kind = element_kind;
  return type;
}

Class* TestHeap::define_reference(ReferenceStrength strength) {
  Class* type = define_root(ClassKind::kReference, kTimestamp + sizeof(int64_t), {{kNext, 1}});
  type->reference_strength = strength;
  return type;
}

Class& TestHeap::define_unloadable(uint32_t fields_end, const std::vector<ReferenceRun>& runs) {
  return *unloadable.emplace_back(&define(ClassKind::kInstance, fields_end, runs));
}

Handle TestHeap::make_node(int32_t id, Handle left, Handle right) {
  const Handle made = *allocate_instance(*thread, *node);
  store<int32_t>(made, kId, id);
  store_reference(made, kLeft, left);
  store_reference(made, kRight, right);
  return made;
}

Handle TestHeap::make_array(const Class& type, int32_t length) {
  return *allocate_array(*thread, type, length);
}

Handle TestHeap::make_reference(const Class& type, Handle referent) {
  const Handle made = *allocate_instance(*thread, type);
  store_reference(made, kReferent, referent);
  return made;
}

Handle TestHeap::make_reference_to_garbage(const Class& type, int32_t id) {
  HandleScope scope{*thread};
  return scope.escape(make_reference(type, make_node(id)));
}

std::vector<Ref> TestHeap::take_pending() {
  const HandleScope scope{*thread};
  std::vector<Ref> pending;
  for (Ref reference = take_pending_references(*thread).peek(); !reference.is_null();
       reference = exchange_reference(reference, kDiscovered, Ref{})) {
    pending.push_back(reference);
  }
  return pending;
}

IdleThread::IdleThread(Thread& creator) : creator_{creator} {
  runner_ = std::thread{[this] {
    Thread& self = Thread::attach();
    {
      const BlockedScope blocked{self};
      store_release(thread_, &self);
      self.permit.park(os::kNoDeadline);
    }
    self.detach();
  }};
  while (load_acquire(thread_) == nullptr) os::yield();
}

IdleThread::~IdleThread() {
  thread_->permit.unpark();
  const BlockedScope blocked{creator_};
  runner_.join();
}

void IdleThread::hold(Ref object) const {
  const ThreadStop stop{creator_, *thread_};
  thread_->scoped_value_cache = object;
}

}  // namespace bromo::heap
