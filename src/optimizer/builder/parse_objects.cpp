// Fields, arrays, type tests, allocation and monitors.
#include "layout/objects/pinned_fields.h"
#include "linker/tables/linkage.h"
#include "linker/tables/well_known.h"
#include "optimizer/builder/parser.h"
#include "runtime/entry_points.h"

namespace bromo::optimizer {
namespace {

const Function kThrowOutOfBounds{"throw_index_out_of_bounds",
                                 address_of(runtime::throw_index_out_of_bounds), kAllEffects};
const Function kThrowClassCast{"throw_class_cast", address_of(runtime::throw_class_cast),
                               kAllEffects};
const Function kThrowArrayStore{"throw_array_store", address_of(runtime::throw_array_store),
                                kAllEffects};
const Function kAllocateArray{"allocate_array", address_of(runtime::allocate_array), kAllEffects};
const Function kAllocateMultiArray{
    "allocate_multi_array", address_of(runtime::allocate_multi_array), {}};
const Function kInitializeClass{"initialize_class", address_of(runtime::initialize_class),
                                kAllEffects};

constexpr Access kComponentOfClass =
    Access::at(Location::kImmutable, offsetof(Class, component), ValueKind::kInt);
constexpr Access kStateOfClass{
    Location::kAny, offsetof(Class, state), ValueKind::kByte, 0, Ordering::kAcquireRelease,
    Barrier::kNone};

constexpr Access kLinkageOfClass =
    Access::at(Location::kImmutable, offsetof(Class, linkage), ValueKind::kInt);
// Whether it names the current thread never changes during an activation: if it does, the
// initialiser is below the activation on the stack, where it also pins a virtual thread.
constexpr Access kInitializingThread =
    Access::at(Location::kImmutable, offsetof(ClassLinkage, initializing_thread), ValueKind::kLong);

bool is_initializer_of(const Method& method, const Class& type) {
  return method.holder == &type && method.name->text() == "<clinit>";
}

bool is_referent(const Field& field) {
  return field.offset == kReferenceReferentOffset && !field.is_static() &&
         field.holder->kind == ClassKind::kReference;
}

bool may_be_new_object(const Node* value) {
  constexpr int kMaxSteps = 8;
  for (int i = 0; i < kMaxSteps && value->type == Type::kRef; ++i) {
    if (!value->is(Op::kLoad) && !value->is(Op::kPhi))
      return value->is_allocation() || value->is(Op::kBox);
    value = value->input(0);
  }
  return false;
}

Facts element_facts(const Facts& array) {
  const Class* type = array.klass;
  return Facts::instance_of(type != nullptr && type->kind == ClassKind::kReferenceArray
                                ? type->component.get()
                                : nullptr);
}

}  // namespace

// --- Classes

// Code runs before a class that it uses is initialised only while the initialiser runs, and then
// nearly always in the initialiser's thread.
void Parser::ensure_initialized(Class& type) {
  if (compilation.view.is_initialized(type) || is_initializer_of(*graph_.method, type)) return;
  const bool may_speculate = !has_deoptimized(DeoptReason::kUnresolved);
  if (may_speculate && !VmView::is_being_initialized(type))
    return deoptimize(DeoptReason::kUnresolved);
  Node* link = compilation.assumptions.embed(type);
  if (may_speculate) {
    // The guard fails once the class is initialised, and the next compilation folds its constants.
    Node* thread = ir_.load(kInitializingThread, ir_.load(kLinkageOfClass, link));
    return guard({Condition::kEqual, thread, graph_.thread()}, DeoptReason::kUnresolved);
  }
  const Fork fork = ir_.fork({Condition::kEqual, ir_.load(kStateOfClass, link),
                              graph_.int_constant(raw(ClassState::kInitialized))},
                             0.5F);
  ir_.continue_in(fork.if_false);
  call_runtime(kInitializeClass, Type::kVoid, {link});
  if (Block* waited = ir_.leave()) ir_.join(std::array{fork.if_true, waited});
}

Class* Parser::resolved_class(classfile::PoolIndex index) {
  return compilation.view.resolve_class(method_, index);
}

void Parser::speculate_on_class(Node* object, Class& type) {
  if (!compilation.assumptions.embed_if_alive(type)) return;
  const Test test{Condition::kHasClass, object, graph_.class_constant(type)};
  // A profile that contradicts what is known comes from other callers.
  if (ir_.decide(test) != false) guard(test, DeoptReason::kUnexpectedType);
}

void Parser::parse_type_test(Instruction instruction) {
  const bool is_cast = instruction.opcode() == Opcode::kCheckcast;
  Node* object = frame_.pop();
  Class* type = resolved_class(instruction.pool_index());
  if (type == nullptr) {
    // Null passes without resolving anything.
    guard({Condition::kEqual, object, graph_.null()}, DeoptReason::kUnresolved);
    return frame_.push(is_cast ? object : graph_.int_constant(0));
  }
  Node* link = compilation.assumptions.embed(*type);
  const Test test{is_cast ? Condition::kIsCastable : Condition::kIsInstance, object, link};
  if (!ir_.decide(test)) {
    // One comparison then settles the test, and every later call on the object.
    const SeenClasses seen = profile_.classes(bci(), object);
    if (seen.only() != nullptr && !seen.saw_null && (is_cast || !Facts::instance_of(type).is_exact))
      speculate_on_class(object, *seen.only());
  }
  if (is_cast) check(test, DeoptReason::kClassCast, kThrowClassCast, {object, link});
  frame_.push(is_cast ? object : ir_.boolean(test));
}

// --- Fields

void Parser::parse_field_access(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  const Field* resolved = compilation.view.resolve_field(method_, opcode, instruction.pool_index());
  if (resolved == nullptr) return deoptimize(DeoptReason::kUnresolved);
  const Field& field = *resolved;
  const bool is_read = opcode == Opcode::kGetfield || opcode == Opcode::kGetstatic;
  Node* value = is_read ? nullptr : frame_.pop();
  if (field.is_static()) ensure_initialized(*field.holder);
  Node* holder =
      field.is_static() ? compilation.constants.mirror_of(*field.holder) : pop_not_null();

  Access access = Access::of_field(field);
  if (is_read) {
    if (is_referent(field)) access.barrier = Barrier::kWeak;
    Node* loaded =
        ir_.load(access, holder, nullptr,
                 compilation.assumptions.declared_facts(*field.holder, field.descriptor->text()));
    if (loaded->is(Op::kLoad) && loaded->access == access && !loaded->reads_settled_field)
      loaded->reads_settled_field = compilation.assumptions.is_only_initialized(field);
    return frame_.push(loaded);
  }
  prepare_escape({&value, 1});
  ir_.store(access, holder, nullptr,
            field.kind == ValueKind::kBoolean ? ir_.narrow(field.kind, value) : value);
  writes_final_field_ |= field.is_final();
  if (field.is_final() && holder != constructed_) constructed_ = nullptr;
}

// --- Arrays

void Parser::check_index(Node* array, Node* index) {
  check_not_null(array);
  Node* length = ir_.length_of(array);
  check({Condition::kBelow, index, length}, DeoptReason::kRange, kThrowOutOfBounds,
        {index, length});
}

void Parser::parse_array_load(ValueKind kind) {
  Node* index = frame_.pop();
  Node* array = frame_.pop();
  check_index(array, index);
  // A node's own facts must hold wherever it may be moved. So what a cast says of the elements is
  // learned for this block alone.
  Node* element = ir_.load(Access::of_element(kind), array, index, element_facts(array->facts));
  if (kind == ValueKind::kReference)
    ir_.known.learn(element, element_facts(ir_.facts_of(array)), ir_.block());
  frame_.push(element);
}

void Parser::check_array_store(Node* array, Node* value) {
  const bool is_own_element = value->is(Op::kLoad) && value->input(0) == array;
  if (value->is_null() || is_own_element) return;
  if (Class* usual = profile_.classes(bci(), array).only()) speculate_on_class(array, *usual);
  const Facts facts = ir_.facts_of(array);
  Node* component = facts.is_exact && facts.klass->is_array()
                        ? compilation.assumptions.embed(*facts.klass->component)
                        : ir_.load(kComponentOfClass, ir_.class_of(array));
  check({Condition::kIsCastable, value, component}, DeoptReason::kArrayStore, kThrowArrayStore,
        {value});
}

void Parser::parse_array_store(ValueKind kind) {
  Node* value = frame_.pop();
  Node* index = frame_.pop();
  Node* array = frame_.pop();
  check_index(array, index);
  if (kind == ValueKind::kReference) check_array_store(array, value);
  prepare_escape({&value, 1});
  if (kind == ValueKind::kByte) value = narrow_for_booleans(array, value);
  ir_.store(Access::of_element(kind), array, index, value);
}

// `bastore` serves arrays of bytes and of booleans. Where the array's class is unknown, as in a
// frame that has been adopted, a value that is no boolean suggests the first.
Node* Parser::narrow_for_booleans(Node* array, Node* value) {
  Node* narrowed = ir_.narrow(ValueKind::kBoolean, value);
  if (narrowed == value) return value;
  const Test has_booleans{
      Condition::kHasClass, array,
      compilation.assumptions.embed(linker::primitive_array_class(ValueKind::kBoolean))};
  if (!ir_.decide(has_booleans))
    speculate_on_class(array, linker::primitive_array_class(ValueKind::kByte));
  return ir_.select(has_booleans, narrowed, value);
}

// --- Allocation

// Adds a checkpoint if one of the values may be a new object. Escape analysis can move an
// allocation to where the object escapes only if that place has a state to allocate with.
void Parser::prepare_escape(Arguments values) {
  const auto may_be_vector = [&](const Node* value) {
    return compilation.has_vector_boxes && value->type == Type::kRef &&
           (value->is(Op::kBoxVector) || value->is(Op::kPhi));
  };
  if (std::ranges::any_of(values, may_be_new_object) || std::ranges::any_of(values, may_be_vector))
    ir_.insert(graph_.new_node(Op::kCheckpoint, Type::kVoid))->state = state_before();
}

// Marks the end of a `new` expression, whose value is on the stack. A constructor that calls
// another has no such value.
void Parser::mark_constructed(Node* object, Bci next) {
  if (!ir_.is_live() || !object->is(Op::kNew) || frame_.stack_depth() == 0) return;
  FrameState* state = frame_.new_state(next, frame_.stack_depth(), Resume::kReexecute);
  if (state->slots.back() == object)
    ir_.insert(graph_.new_node(Op::kCheckpoint, Type::kVoid, {object}))->state = state;
}

Node* Parser::allocate_instance(Class& type) {
  Node* node = graph_.new_node(Op::kNew, Type::kRef, {compilation.assumptions.embed(type)});
  node->facts = Facts::exactly(type);
  node->state = state_before();
  return ir_.emit(node);
}

Node* Parser::allocate_array(Class& type, Node* length) {
  Node* node =
      graph_.new_node(Op::kNewArray, Type::kRef, {compilation.assumptions.embed(type), length});
  node->facts = Facts::exactly(type);
  node->state = state_before();
  return ir_.emit(node);
}

// Allocates a multi-dimensional array by loops. A deoptimization at a loop's poll starts the
// instruction again, which only leaves garbage.
Node* Parser::allocate_rows(Class& type, Arguments lengths) {
  constexpr float kUsualRows = 8;
  Node* array = allocate_array(type, lengths[0]);
  if (lengths.size() == 1 || !ir_.is_live() || ir_.facts_of(lengths[0]).max == 0) return array;

  Block* preheader = ir_.leave();
  ir_.join(std::span{&preheader, 1});
  ir_.forget(elements_location(ValueKind::kReference));
  Block* header = ir_.block();
  header->frequency *= kUsualRows;
  Node* index = ir_.insert(graph_.new_node(Op::kPhi, Type::kInt, {graph_.int_constant(0)}));
  index->facts = Facts::range(0, INT32_MAX);
  const Fork fork = ir_.fork({Condition::kLess, index, lengths[0]}, 1 - 1 / kUsualRows);

  ir_.continue_in(fork.if_true);
  Node* row = allocate_rows(*type.component, lengths.subspan(1));
  ir_.store(Access::of_element(ValueKind::kReference), array, index, row);
  graph_.add_input(index, ir_.binary_constant(Op::kAdd, index, 1));
  ir_.insert(graph_.new_node(Op::kPoll, Type::kVoid))->state = state_before();
  graph_.jump(ir_.leave(), header);
  ir_.continue_in(fork.if_false);
  return array;
}

void Parser::parse_multi_array(Class& type, uint32_t dimensions) {
  constexpr uint32_t kMaxInlineDimensions = 4;
  if (dimensions <= kMaxInlineDimensions && !has_deoptimized(DeoptReason::kRange)) {
    const Arguments lengths = frame_.pop_arguments(dimensions, nullptr);
    for (Node* length : lengths)
      guard({Condition::kGreaterEqual, length, graph_.int_constant(0)}, DeoptReason::kRange);
    return frame_.push(allocate_rows(type, lengths));
  }
  Node* lengths = allocate_array(linker::primitive_array_class(ValueKind::kInt),
                                 graph_.int_constant(dimensions));
  for (uint32_t i = dimensions; i-- > 0;) {
    ir_.store(Access::of_element(ValueKind::kInt), lengths, graph_.int_constant(i), frame_.pop());
  }
  Node* array =
      call_runtime(kAllocateMultiArray, Type::kRef, {compilation.assumptions.embed(type), lengths});
  array->facts = Facts::exactly(type);
  frame_.push(array);
}

void Parser::parse_allocation(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  Class* type = opcode == Opcode::kNewarray ? &linker::primitive_class(instruction.element_kind())
                                            : resolved_class(instruction.pool_index());
  if (type != nullptr && (opcode == Opcode::kNewarray || opcode == Opcode::kAnewarray)) {
    type = compilation.view.array_class_of(*type);
  }
  if (type == nullptr) return deoptimize(DeoptReason::kUnresolved);
  if (opcode == Opcode::kMultianewarray) return parse_multi_array(*type, instruction.dimensions());
  if (opcode == Opcode::kNew) {
    if (type->is_abstract() || type->kind == ClassKind::kMirror || type->is_interface() ||
        type->is_array()) {
      return deoptimize(DeoptReason::kUnresolved);
    }
    ensure_initialized(*type);
    return frame_.push(allocate_instance(*type));
  }
  Node* length = frame_.pop();
  check({Condition::kGreaterEqual, length, graph_.int_constant(0)}, DeoptReason::kRange,
        kAllocateArray, {compilation.assumptions.embed(*type), length});
  frame_.push(allocate_array(*type, length));
}

// --- Monitors

void Parser::enter_monitor(Node* object, Bci next) {
  frame_.locks.push_back(object);
  Node* node = graph_.new_node(Op::kMonitorEnter, Type::kVoid, {object});
  node->state = frame_.new_state(next, frame_.stack_depth(), Resume::kReexecute);
  ir_.emit(node);
}

void Parser::exit_method_monitor() {
  Node* object = frame_.locks.front();
  // A frame that was adopted in a loop may have lost its receiver, but the lock stack still has it.
  if (object == nullptr) {
    Node* top =
        ir_.load(Access::at(Location::kThread, offsetof(ThreadRecord, lock_top), ValueKind::kLong),
                 graph_.thread());
    object =
        ir_.load(Access::at(Location::kThread, offsetof(LockEntry, object), ValueKind::kReference),
                 ir_.binary_constant(Op::kSub, top, sizeof(LockEntry)));
  }
  ir_.emit(graph_.new_node(Op::kMonitorExit, Type::kVoid, {object}));
}

}  // namespace bromo::optimizer
