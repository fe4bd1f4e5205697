// From a parsed class file to a Class and its Methods.
#include "linker/class_factory.h"

#include <algorithm>
#include <cstring>

#include "base/options.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "heap/heap.h"
#include "heap/memory_limit.h"
#include "layout/metadata_limit.h"
#include "layout/resolved.h"
#include "linker/class_digests.h"
#include "linker/compile_commands.h"
#include "linker/field_layout.h"
#include "linker/supertypes.h"
#include "threads/stubs.h"

namespace bromo::linker {
namespace {

// Until the tiering policy first hears of a method.
constexpr int32_t kFirstCallCountdown = 60;
constexpr int32_t kFirstLoopCountdown = 1000;

size_t class_bytes(uint32_t vtable_length) {
  return sizeof(Class) + vtable_length * sizeof(Link<Method>);
}

template <typename T, typename Range>
std::span<T> copy_into(MetadataArena& arena, const Range& elements) {
  const std::span<T> copy = arena.make_array<T>(elements.size());
  std::ranges::copy(elements, copy.begin());
  return copy;
}

void start_cold(Method& method) {
  if (method.bytecode == nullptr) {
    method.entry = method.is_native() ? stubs.link_native : stubs.selection_error;
    return;
  }
  const bool waits = options().mode != ExecutionMode::kCompileFirst;
  method.entry = stubs.interpret;
  method.call_countdown = waits ? kFirstCallCountdown : 0;
  method.loop_countdown = waits ? kFirstLoopCountdown : 0;
}

void apply_annotation(Method& method, std::string_view type) {
  constexpr std::string_view kVmPackage = "Ljdk/internal/vm/annotation/";
  if (type.starts_with(kVmPackage)) {
    type.remove_prefix(kVmPackage.size());
    method.is_force_inline |= type == "ForceInline;";
    method.is_intrinsic_candidate |= type == "IntrinsicCandidate;";
    method.is_hidden |= type == "Hidden;";
    method.is_dont_inline |= type == "DontInline;";
    method.has_reserved_stack_access |= type == "ReservedStackAccess;";
    method.changes_current_thread |= type == "ChangesCurrentThread;";
  } else {
    method.is_caller_sensitive |= type == "Ljdk/internal/reflect/CallerSensitive;";
    method.is_lambda_form |= type == "Ljava/lang/invoke/LambdaForm$Compiled;";
    method.is_scoped |= type == "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;";
  }
}

// All but its code.
void declare_method(Method& method, Class& type, const classfile::MethodInfo& info) {
  const classfile::ConstantPool pool = type.pool();
  const std::string_view name = pool.utf8(info.name);
  const std::string_view descriptor = pool.utf8(info.descriptor);
  method.holder = &type;
  method.version = type.version;
  method.name = &intern_symbol(name);
  method.descriptor = &intern_symbol(descriptor);
  method.attribute_list = &type.version->class_file[info.attributes_offset];
  method.access = info.flags.bits & AccessFlags::kOfMethod;
  method.argument_slots = method.max_locals = info.argument_slots;
  method.result_kind = classfile::result_kind(descriptor);
  method.field_write_permit = name[0] == '<' ? ResolvedField::kInitialize : ResolvedField::kWrite;
  method.is_hidden = type.is_hidden;
  if (info.has_annotations && type.is_privileged) {
    method.attributes().for_each_annotation(
        pool, [&](classfile::Annotation each) { apply_annotation(method, each.type); });
  }
  // The library marks only parts of its sort, where the VM replaces the whole.
  method.is_intrinsic_candidate |= type.is_privileged && name == "sort" &&
                                   descriptor.starts_with("(Ljava/util/DualPivotQuicksort$Sorter;");
  apply_compile_commands(method);
  if (name == "<clinit>" && descriptor == "()V") type.linkage->initializer = &method;
}

void build_methods(Class& type, const ClassParts& parts) {
  type.methods = type.arena->make_array<Method>(parts.file->methods.size());
  type.linkage->method_keys = copy_into<uint32_t>(*type.arena, parts.vtable.method_keys).data();
  type.linkage->itable_length = parts.vtable.itable_length;
  for (uint32_t index = 0; index < type.methods.size(); ++index) {
    Method& method = type.methods[index];
    declare_method(method, type, parts.file->methods[index]);
    attach_code(method, *type.version, parts.file->methods[index]);
    method.dispatch_index = parts.vtable.dispatch_indices[index];

    type.linkage->declares_instance_bodies |= !method.is_static() && !method.is_abstract();
  }
}

void build_indices(const Class& type) {
  ClassLinkage& linkage = *type.linkage;
  linkage.method_index = index_members(*type.arena, type.methods.size(), [&](uint32_t position) {
    return linkage.method_keys.get()[position];
  });
  linkage.field_index = index_members(*type.arena, type.fields.size(), [&](uint32_t position) {
    return member_key(type.fields[position].name->hash, type.fields[position].descriptor->hash);
  });
}

void adopt_class_file(Class& type, const ClassParts& parts) {
  const classfile::ClassFile& file = *parts.file;
  type.version = &create_version(type, type, file, parts.bytes_are_in_arena, parts.untransformed);
  type.access = file.flags.bits & AccessFlags::kOfClass;
  type.major_version = file.major_version;
  type.minor_version = file.minor_version;
}

// What the collector must know of instances.
void classify(Class& type) {
  if (type.super != nullptr) {
    type.kind = type.super->kind;
    type.reference_strength = type.super->reference_strength;
  }
  if (!type.loader->is_boot()) return;
  const std::string_view name = type.name->text();
  if (name == "java/lang/Class") type.kind = ClassKind::kMirror;
  if (name == "java/lang/ref/Reference") type.kind = ClassKind::kReference;
  if (type.kind != ClassKind::kReference) return;
  if (name == "java/lang/ref/SoftReference") type.reference_strength = ReferenceStrength::kSoft;
  if (name == "java/lang/ref/WeakReference") type.reference_strength = ReferenceStrength::kWeak;
  if (name == "java/lang/ref/FinalReference") type.reference_strength = ReferenceStrength::kFinal;
  if (name == "java/lang/ref/PhantomReference") {
    type.reference_strength = ReferenceStrength::kPhantom;
  }
}

bool needs_finalization(const Class& type) {
  if (!options().finalization || type.is_interface()) return false;
  static const Signature signature{"finalize", "()V"};
  const Method* method = find_declared_method(type, signature);
  if (method == nullptr) return type.super != nullptr && type.super->has_finalizer;
  return method->bytecode_length != 1 || *method->bytecode != raw(classfile::Opcode::kReturn);
}

bool is_record(const Class& type) {
  return type.is_final() && type.super->name->text() == "java/lang/Record" &&
         type.attributes().record_components(type.pool()).has_value();
}

// The library never changes these classes' final fields, and method handles rely on folding them.
bool has_constant_final_fields(const Class& type) {
  constexpr std::string_view kPackages[] = {"java/lang",
                                            "java/lang/invoke",
                                            "java/lang/reflect",
                                            "sun/invoke",
                                            "jdk/internal/reflect",
                                            "jdk/internal/foreign",
                                            "jdk/internal/foreign/layout",
                                            "jdk/internal/vm/vector",
                                            "jdk/incubator/vector"};
  if (type.is_hidden || type.is_record) return true;
  const std::string_view name = type.name->text();
  if (!type.loader->is_boot() || name == "java/lang/invoke/CallSite") return false;
  return std::ranges::find(kPackages, type.package->name->text()) != std::end(kPackages) ||
         (name.starts_with("java/util/concurrent/atomic/") && name.ends_with("Updater")) ||
         (name.starts_with("java/util/concurrent/atomic/") && name.ends_with("UpdaterImpl"));
}

}  // namespace

ClassVersion& create_version(Class& type, Class& keeper, const classfile::ClassFile& file,
                             bool bytes_are_in_arena, std::span<const uint8_t> untransformed) {
  MetadataArena& arena = *keeper.arena;
  ClassVersion& version = *arena.make<ClassVersion>();
  version.holder = &type;
  version.keeper = &keeper;
  version.class_file = bytes_are_in_arena
                           ? file.bytes
                           : std::span<const uint8_t>{copy_into<uint8_t>(arena, file.bytes)};
  version.pool_offsets = std::span<const uint32_t>{copy_into<uint32_t>(arena, file.pool_offsets)};
  version.attribute_list = &version.class_file[file.attributes_offset];
  version.resolved = arena.make_array<uint32_t>(file.pool_offsets.size()).data();
  version.resolved.get()[file.this_class] = Link<Class>{&type}.bits();
  if (!untransformed.empty()) {
    version.untransformed = std::span<const uint8_t>{copy_into<uint8_t>(arena, untransformed)};
  }
  return version;
}

void attach_code(Method& method, ClassVersion& version, const classfile::MethodInfo& info) {
  method.version = &version;
  if (info.code_offset == 0) return start_cold(method);
  method.resolved = version.resolved;
  method.code_attribute = &version.class_file[info.code_offset];
  const classfile::MethodCode code = method.code();
  method.bytecode = code.bytecode.data();
  method.bytecode_length = static_cast<uint32_t>(code.bytecode.size());
  method.max_locals = code.max_locals;
  method.max_stack = code.max_stack;
  start_cold(method);
}

Method& add_method(Class& type, const classfile::MethodInfo& info) {
  AddedMethod& added = *type.arena->make<AddedMethod>();
  declare_method(added.method, type, info);
  added.method.dispatch_index = kNoDispatchIndex;
  Link<AddedMethod>* end = &type.added_methods;
  while (*end != nullptr) end = &(*end)->next;
  store_release(*end, &added);
  return added.method;
}

void make_cold(Method& method) {
  method.profile = nullptr;
  method.history = nullptr;
  method.frame_maps = nullptr;
  method.baseline_code = method.optimized_code = method.osr_code = nullptr;
  method.native_function = 0;
  start_cold(method);
}

Throws<Class*> allocate_class(Thread& thread, uint32_t vtable_length) {
  constexpr size_t kUsualBytes = 4 * kKiB;  // With its share of a loader's tables.
  if (!heap::make_room_outside_heap(thread, kUsualBytes)) {
    return thread.raise(Error::kOutOfMemory, "Metaspace");
  }
  const auto attempt = [&] {
    return metadata_is_scarce() ? 0 : allocate_block(Space::kClasses, class_bytes(vtable_length));
  };
  Address block = attempt();
  if (block == 0) {
    heap::collect(thread, heap::Cause::kMetadataFull);
    block = attempt();
  }
  if (block == 0) return thread.raise(Error::kOutOfMemory, "Metaspace");
  auto* type = at_address<Class>(block);
  type->vtable_length = vtable_length;
  return type;
}

void build_class(Class& type, const ClassParts& parts, const ClassDefinition& definition) {
  const bool is_weak = definition.is_hidden && !definition.is_strong;
  type.arena = is_weak ? &MetadataArena::create() : parts.loader->arena.get();
  type.name = &intern_symbol(parts.name);
  type.loader = parts.loader;
  type.package = parts.package;
  type.super = parts.super;
  type.interfaces = copy_into<Link<Class>>(*type.arena, parts.interfaces);
  type.linkage = type.arena->make<ClassLinkage>();
  type.linkage->needs_verification = parts.trust == Trust::kNone;
  type.nest_host = definition.nest_host;
  type.is_hidden = definition.is_hidden;
  type.is_privileged = definition.is_privileged || parts.loader->is_boot_or_platform();
  type.element_kind = ValueKind::kReference;

  adopt_class_file(type, parts);
  classify(type);
  compute_supertypes(type);
  create_fields(type, *parts.file);
  build_methods(type, parts);
  build_indices(type);
  fill_vtable(type, parts.vtable);
  type.has_finalizer = needs_finalization(type);
  type.is_record = is_record(type);
  type.trusts_final_fields = has_constant_final_fields(type);
  type.digest = compute_digest(type, parts.vtable);
}

void free_class(Class& type) {
  for (const Field& field : type.fields) {
    release_symbol(*field.name);
    release_symbol(*field.descriptor);
  }
  for_each_original_method(type, [](const Method& method) {
    release_symbol(*method.name);
    release_symbol(*method.descriptor);
  });
  release_symbol(*type.name);
  if (type.is_hidden && can_die_alone(type)) type.arena->destroy();
  free_block(Space::kClasses, address_of(&type), class_bytes(type.vtable_length));
}

}  // namespace bromo::linker
