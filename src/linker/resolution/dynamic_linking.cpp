// Loadable constants and call sites, which the VM resolves by calling MethodHandleNatives.
#include "linker/resolution/dynamic_linking.h"

#include "classfile/bytecode_stream.h"
#include "classfile/descriptor.h"
#include "heap/access.h"
#include "heap/allocation.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/access.h"
#include "linker/loading/loading.h"
#include "linker/resolution/member_names.h"
#include "linker/resolution/member_resolver.h"
#include "linker/resolution/resolution.h"
#include "linker/resolution/resolution_outcome.h"
#include "linker/tables/boot_members.h"
#include "linker/tables/boxing.h"
#include "linker/tables/linkage.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/strings.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

using classfile::Tag;

constinit BootClass natives{"java/lang/invoke/MethodHandleNatives"};
BootMethod find_method_type{natives, "findMethodHandleType",
                            "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;"};
BootMethod link_handle_constant{
    natives, "linkMethodHandleConstant",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
    "Ljava/lang/invoke/MethodHandle;"};
BootMethod link_dynamic_constant{
    natives, "linkDynamicConstant",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)"
    "Ljava/lang/Object;"};
BootMethod link_site{
    natives, "linkCallSite",
    "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
    "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;"};
BootMethod link_method{
    natives, "linkMethod",
    "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
    "Ljava/lang/invoke/MemberName;"};

Throws<Handle> object_result(Throws<JavaValue> result) {
  if (!result) return result.thrown();
  return result->as_handle();
}

Throws<Handle> new_object_array(Thread& thread, uint32_t length) {
  return heap::allocate_array(thread, *well_known.object_array, static_cast<int32_t>(length));
}

Throws<Handle> accessible_type(Thread& thread, const ClassVersion& from,
                               std::string_view descriptor) {
  const auto type = load_type(thread, *from.holder->loader, descriptor);
  if (!type || !check_class_access(thread, *from.holder, **type)) return thread.thrown();
  return mirror_of(thread, **type);
}

Throws<Handle> method_type(Thread& thread, const ClassVersion& from, std::string_view descriptor) {
  const auto parameters = load_parameter_types(thread, *from.holder->loader, descriptor);
  if (!parameters) return parameters;
  for (size_t index = 0; index < static_cast<size_t>(heap::array_length(*parameters)); ++index) {
    Class& type = heap::class_from(heap::load_element(*parameters, index));
    if (!check_class_access(thread, *from.holder, type)) return thread.thrown();
  }
  const auto result = accessible_type(thread, from, classfile::result_descriptor(descriptor));
  if (!result) return result;
  return object_result(find_method_type.call(thread, {*result, *parameters}));
}

// Returns a MethodType, or the Class of a field descriptor.
Throws<Handle> type_object(Thread& thread, const ClassVersion& from, std::string_view descriptor) {
  return descriptor[0] == '(' ? method_type(thread, from, descriptor)
                              : accessible_type(thread, from, descriptor);
}

Throws<Handle> method_handle(Thread& thread, ClassVersion& from, PoolIndex index) {
  const auto [kind, member] = from.pool().method_handle(index);
  const classfile::MemberRef ref = from.pool().member_ref(member);
  const auto named = resolve_class(thread, from, ref.class_index);
  if (!named) return named.thrown();

  // The library would find the same faults, but not report them as an instruction does.
  MemberResolver resolver{&thread, from.holder};
  const MemberQuery query{*named, ref.name, ref.descriptor};
  const Tag tag = from.pool().tag(member);
  if (tag == Tag::kFieldRef
          ? resolver.field(query) == nullptr
          : resolver.method(query, kind, tag == Tag::kInterfaceMethodRef) == nullptr) {
    return thread.thrown();
  }
  const auto type = type_object(thread, from, ref.descriptor);
  if (!type) return type;
  const auto name = intern_string(thread, ref.name);
  if (!name) return name;
  return object_result(
      link_handle_constant.call(thread, {mirror_of(thread, *from.holder), int32_t{raw(kind)},
                                         mirror_of(thread, **named), *name, *type}));
}

Throws<Handle> constant_object(Thread& thread, ClassVersion& from, PoolIndex index);

// Returns null for no arguments, the argument itself where that is unambiguous, and otherwise an
// Object[].
Throws<Handle> static_arguments(Thread& thread, ClassVersion& from,
                                classfile::Table<PoolIndex> indices) {
  if (indices.empty()) return Handle{};
  const auto arguments = new_object_array(thread, indices.size());
  if (!arguments) return arguments;
  size_t position = 0;
  for (const PoolIndex index : indices) {
    const HandleScope scope{thread};
    const auto argument = constant_object(thread, from, index);
    if (!argument) return argument.thrown();
    heap::store_element(*arguments, position++, *argument);
  }
  const Ref first = heap::load_element(*arguments, 0);
  const bool stands_alone = indices.size() == 1 && !first.is_null() && !class_of(first).is_array();
  return stands_alone ? thread.handle(first) : *arguments;
}

struct Bootstrap {
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;
};

Throws<Bootstrap> resolve_bootstrap(Thread& thread, ClassVersion& from, PoolIndex index) {
  // A dynamic constant can be among its own arguments.
  if (!check_recursion_depth(thread)) return thread.thrown();
  const classfile::DynamicRef ref = from.pool().dynamic(index);
  const classfile::BootstrapMethod row =
      from.attributes().bootstrap_methods(from.pool())[ref.bootstrap_method];
  const auto method = constant_object(thread, from, row.method_handle);
  if (!method) return method.thrown();
  const auto name = intern_string(thread, ref.name);
  if (!name) return name.thrown();
  const auto type = type_object(thread, from, ref.descriptor);
  if (!type) return type.thrown();
  const auto arguments = static_arguments(thread, from, row.arguments);
  if (!arguments) return arguments.thrown();
  return Bootstrap{*method, *name, *type, *arguments};
}

Throws<Handle> dynamic_constant(Thread& thread, ClassVersion& from, PoolIndex index) {
  const auto bootstrap = resolve_bootstrap(thread, from, index);
  if (!bootstrap) return bootstrap.thrown();
  const auto [method, name, type, arguments] = *bootstrap;
  return object_result(link_dynamic_constant.call(
      thread, {mirror_of(thread, *from.holder), method, name, type, arguments}));
}

Throws<Handle> compute_constant(Thread& thread, ClassVersion& from, PoolIndex index) {
  const classfile::ConstantPool pool = from.pool();
  switch (pool.tag(index)) {
    case Tag::kString: return intern_string(thread, pool.string(index));
    case Tag::kMethodType: return method_type(thread, from, pool.method_type(index));
    case Tag::kMethodHandle: return method_handle(thread, from, index);
    default: return dynamic_constant(thread, from, index);
  }
}

std::optional<JavaValue> numeric_constant(const classfile::ConstantPool& pool, PoolIndex index) {
  switch (pool.tag(index)) {
    case Tag::kInteger: return pool.int_value(index);
    case Tag::kFloat: return pool.float_value(index);
    case Tag::kLong: return pool.long_value(index);
    case Tag::kDouble: return pool.double_value(index);
    default: return {};
  }
}

// Returns any loadable constant, boxed if it is primitive.
Throws<Handle> constant_object(Thread& thread, ClassVersion& from, PoolIndex index) {
  if (const auto number = numeric_constant(from.pool(), index)) {
    return box(thread, number->kind(), *number);
  }
  if (from.pool().tag(index) == Tag::kClass) {
    const auto type = resolve_class(thread, from, index);
    if (!type) return type.thrown();
    return mirror_of(thread, **type);
  }
  const auto word = resolve_word(thread, from, index, [&]() -> Throws<uint32_t> {
    const auto object = compute_constant(thread, from, index);
    if (!object) return object.thrown();
    return add_constant(thread, *from.keeper, *object);
  });
  if (!word) return word.thrown();
  return thread.handle(resolved_object(*from.keeper, *word));
}

JavaValue value_of_object(const classfile::ConstantPool& pool, PoolIndex index, Handle object) {
  if (pool.tag(index) != Tag::kDynamic) return object;
  const ValueKind kind = classfile::kind_of(pool.descriptor(index));
  return kind == ValueKind::kReference ? object : unbox(object.peek(), kind);
}

// The MemberName is kept, because it alone holds the invoker's hidden class.
Throws<void> adopt_invoker(Thread& thread, ClassVersion& from, Handle invoker, Handle appendix_box,
                           ResolvedCall& call) {
  if (!add_constant(thread, *from.keeper, invoker)) return thread.thrown();
  call.method = member_name_method(invoker.peek());
  const Handle appendix = heap::load_element(thread, appendix_box, 0);
  if (appendix.is_null()) return {};
  const auto index = add_constant(thread, *from.keeper, appendix);
  if (!index) return index.thrown();
  call.appendix = *index;
  return {};
}

Throws<void> run_call_site_bootstrap(Thread& thread, ClassVersion& from, PoolIndex index,
                                     ResolvedCall& call) {
  const auto bootstrap = resolve_bootstrap(thread, from, index);
  if (!bootstrap) return bootstrap.thrown();
  const auto appendix_box = new_object_array(thread, 1);
  if (!appendix_box) return appendix_box.thrown();
  const auto [method, name, type, arguments] = *bootstrap;
  const auto invoker = object_result(link_site.call(
      thread, {mirror_of(thread, *from.holder), method, name, type, arguments, *appendix_box}));
  if (!invoker) return invoker.thrown();
  return adopt_invoker(thread, from, *invoker, *appendix_box, call);
}

Throws<void> publish_call_site(Thread& thread, ClassVersion& from, PoolIndex index,
                               const ResolvedCall& call) {
  const auto record = make_metadata<ResolvedCall>(thread, *from.keeper->arena);
  if (!record) return record.thrown();
  const MutexLock lock{tables_mutex};
  if (has_failed(from, call.instruction.bits()) ||
      find_call_site(from, call.instruction) != nullptr) {
    return {};
  }
  **record = call;
  record->next = Link<ResolvedCall>::from_bits(resolved_word(from, index));
  store_release(resolved_word(from, index), Link<ResolvedCall>{*record}.bits());
  return {};
}

}  // namespace

Throws<JavaValue> load_constant(Thread& thread, ClassVersion& from, PoolIndex index) {
  if (const auto number = numeric_constant(from.pool(), index)) return *number;
  const auto object = constant_object(thread, from, index);
  if (!object) return object.thrown();
  return value_of_object(from.pool(), index, *object);
}

std::optional<JavaValue> try_load_constant(Thread& thread, ClassVersion& from, PoolIndex index) {
  if (const auto number = numeric_constant(from.pool(), index)) return number;
  if (from.pool().tag(index) == Tag::kClass) {
    const Class* type = try_resolve_class(from, index);
    if (type == nullptr) return {};
    return mirror_of(thread, *type);
  }
  const uint32_t word = load_acquire(resolved_word(from, index));
  if (word == 0) return {};
  return value_of_object(from.pool(), index, thread.handle(resolved_object(*from.keeper, word)));
}

void set_call_shape(ResolvedCall& call, std::string_view descriptor, bool has_receiver) {
  call.argument_slots =
      static_cast<uint16_t>(classfile::parameter_slots(descriptor) + (has_receiver ? 1 : 0));
  call.result_slots = static_cast<uint8_t>(slot_count(classfile::result_kind(descriptor)));
}

Throws<void> link_polymorphic_call(Thread& thread, ClassVersion& from, const Method& declared,
                                   std::string_view descriptor, ResolvedCall& call) {
  const HandleScope scope{thread};
  const auto type = method_type(thread, from, descriptor);
  if (!type) return type.thrown();
  const auto name = intern_string(thread, declared.name->text());
  if (!name) return name.thrown();
  const auto appendix_box = new_object_array(thread, 1);
  if (!appendix_box) return appendix_box.thrown();
  const auto invoker = object_result(link_method.call(
      thread, {mirror_of(thread, *from.holder), int32_t{raw(ReferenceKind::kInvokeVirtual)},
               mirror_of(thread, *declared.holder), *name, *type, *appendix_box}));
  if (!invoker) return invoker.thrown();
  return adopt_invoker(thread, from, *invoker, *appendix_box, call);
}

const ResolvedCall* find_call_site(const ClassVersion& from, const uint8_t* instruction) {
  const uint32_t first = load_acquire(resolved_word(from, classfile::read_index(instruction + 1)));
  const ResolvedCall* call = Link<ResolvedCall>::from_bits(first);
  while (call != nullptr && call->instruction != instruction) call = call->next;
  return call;
}

Throws<const ResolvedCall*> link_call_site(Thread& thread, ClassVersion& from,
                                           const uint8_t* instruction) {
  if (const ResolvedCall* linked = find_call_site(from, instruction)) return linked;
  const PoolIndex index = classfile::read_index(instruction + 1);
  ResolvedCall call{.instruction = instruction, .permits = ResolvedCall::kStatic};
  set_call_shape(call, from.pool().descriptor(index), false);
  const auto attempt = [&]() -> Throws<void> {
    if (!run_call_site_bootstrap(thread, from, index, call)) return thread.thrown();
    return publish_call_site(thread, from, index, call);
  };
  const auto outcome = [&] { return Link{find_call_site(from, instruction)}.bits(); };
  const auto linked = resolve_once(thread, from, call.instruction.bits(), attempt, outcome);
  if (!linked) return linked.thrown();
  return Link<const ResolvedCall>::from_bits(*linked).get();
}

}  // namespace bromo::linker
