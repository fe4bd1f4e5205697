// Checks that throw, landing pads, and the way from a throw to its handler.
//
// Only handlers that exceptions have reached are compiled. Any other exception goes to the runtime
// with the state of the place that threw it, and the runtime deoptimizes a frame that has a handler
// for it.
#include "linker/tables/well_known.h"
#include "optimizer/builder/parser.h"
#include "runtime/entry_points.h"
#include "runtime/frames/exception_readers.h"

namespace bromo::optimizer {
namespace {

constexpr float kThrowProbability = 0.002F;

const Function kThrowNullPointer{"throw_null_pointer", address_of(runtime::throw_null_pointer),
                                 kAllEffects};

Facts throwable_facts() { return {.klass = linker::well_known.throwable, .non_null = true}; }

// Nothing for a thrower that does not always throw the same class.
std::optional<Error> error_of(const Function& thrower) {
  const std::pair<Address, Error> errors[] = {
      {address_of(runtime::throw_null_pointer), Error::kNullPointer},
      {address_of(runtime::throw_divide_by_zero), Error::kArithmetic},
      {address_of(runtime::throw_class_cast), Error::kClassCast},
      {address_of(runtime::throw_index_out_of_bounds), Error::kArrayIndexOutOfBounds},
      {address_of(runtime::throw_array_store), Error::kArrayStore},
  };
  for (const auto& [address, error] : errors) {
    if (address == thrower.address) return error;
  }
  return std::nullopt;
}

}  // namespace

void Parser::check(Test test, DeoptReason reason, const Function& thrower,
                   std::initializer_list<Node*> arguments) {
  if (!has_deoptimized(reason)) return guard(test, reason);
  const Fork fork = ir_.fork(test, 1 - kThrowProbability);
  if (fork.if_false != nullptr) {
    ir_.continue_in(fork.if_false);
    if (!catch_unread(thrower)) {
      call_runtime(thrower, Type::kVoid, arguments);
      ir_.terminate(graph_.new_node(Op::kUnreachable, Type::kVoid));
    }
  }
  ir_.continue_in(fork.if_true);
}

// Goes straight to the handler and returns true if the handler at most tests the exception's class.
// The exception is then a bare instance, which later passes usually remove.
bool Parser::catch_unread(const Function& thrower) {
  const std::optional<Error> error = error_of(thrower);
  if (!error || !expects_exception() || !compilation.view.may_catch_unseen()) return false;
  Class* thrown = compilation.view.find_class(*linker::well_known.throwable, class_name_of(*error));
  if (thrown == nullptr || !compilation.view.is_initialized(*thrown)) return false;
  for (Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    const classfile::HandlerIndex& handlers = scope->analysis_.flow.handlers();
    for (const uint32_t row : handlers.covering(scope->bci())) {
      const classfile::ExceptionHandler handler = handlers[row];
      const Class* type = scope->caught_class(handler);
      if (type != nullptr && !thrown->is_subtype_of(*type)) continue;
      if (type == nullptr || !scope->analysis_.profiles.expects_exception(handler, scope->bci()) ||
          !runtime::reads_only_class(scope->method_, handler.handler)) {
        return false;
      }
      catch_in(*scope, handler.handler, allocate_instance(*thrown));
      return true;
    }
  }
  return false;
}

// Null if the class is not resolved.
Class* Parser::caught_class(const classfile::ExceptionHandler& handler) {
  return handler.catch_type == 0 ? linker::well_known.throwable.get()
                                 : resolved_class(handler.catch_type);
}

void Parser::check_not_null(Node* object) {
  if (object->facts.non_null) return;
  check({Condition::kNotEqual, object, graph_.null()}, DeoptReason::kNull, kThrowNullPointer);
}

Node* Parser::pop_not_null() {
  Node* object = frame_.pop();
  check_not_null(object);
  return object;
}

Node* Parser::call_runtime(const Function& function, Type type,
                           std::initializer_list<Node*> arguments) {
  Node* call = graph_.new_node(Op::kCallRuntime, type, arguments);
  call->function = &function;
  call->state = state_before();
  return emit_throwing(call);
}

bool Parser::expects_exception() const {
  for (const Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    const classfile::HandlerIndex& handlers = scope->analysis_.flow.handlers();
    for (const uint32_t row : handlers.covering(scope->bci())) {
      if (scope->analysis_.profiles.expects_exception(handlers[row], scope->bci())) return true;
    }
  }
  return false;
}

Node* Parser::emit_throwing(Node* call) {
  ir_.emit(call);
  if (!ir_.is_live() || !expects_exception()) return call;
  Block* from = ir_.terminate(graph_.new_node(Op::kTry, Type::kVoid));
  Block* returned = ir_.add_successor(from, 1 - kThrowProbability);
  ir_.continue_in(ir_.add_successor(from, kThrowProbability));
  Node* exception = ir_.insert(graph_.new_node(Op::kException, Type::kRef));
  exception->facts = throwable_facts();
  throw_exception(exception, call->state);
  ir_.continue_in(returned);
  return call;
}

void Parser::parse_throw() {
  Node* exception = frame_.pop();
  // A tool hears of an exception only from the runtime.
  if (!expects_exception() || !compilation.view.may_catch_unseen())
    return throw_to_runtime(exception, state_before());
  check_not_null(exception);
  ir_.known.learn(exception, throwable_facts(), ir_.block());
  throw_exception(exception, state_before());
}

void Parser::throw_to_runtime(Node* exception, FrameState* state) {
  Node* node = graph_.new_node(Op::kThrow, Type::kVoid, {exception});
  node->state = state;
  ir_.terminate(node);
}

void Parser::throw_exception(Node* exception, FrameState* state) {
  for (Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    const classfile::HandlerIndex& handlers = scope->analysis_.flow.handlers();
    for (const uint32_t row : handlers.covering(scope->bci())) {
      const classfile::ExceptionHandler handler = handlers[row];
      Class* type = scope->caught_class(handler);
      if (type == nullptr) return throw_to_runtime(exception, state);
      const bool is_expected = scope->analysis_.profiles.expects_exception(handler, scope->bci());
      const Fork fork =
          ir_.fork({Condition::kIsInstance, exception, compilation.assumptions.embed(*type)},
                   is_expected ? 0.9F : kThrowProbability);
      ir_.continue_in(fork.if_true);
      if (is_expected) {
        catch_in(*scope, handler.handler, exception);
      } else {
        throw_to_runtime(exception, state);
      }
      if (fork.if_false == nullptr) return;
      ir_.continue_in(fork.if_false);
    }
  }
  throw_to_runtime(exception, state);
}

// Monitors nest, so a scope that an exception leaves holds no lock but its method's.
void Parser::catch_in(Parser& scope, Bci handler, Node* exception) {
  for (Parser* left = this; left != &scope; left = left->caller_) {
    if (left->method_.is_synchronized()) left->exit_method_monitor();
  }
  const Use stack[] = {exception};
  scope.blocks_.go_to(handler, stack);
}

}  // namespace bromo::optimizer
