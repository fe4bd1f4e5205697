// From a parsed class file to a Class and its Methods.
#include "linker/classes/class_factory.h"

#include <algorithm>

#include "base/options/options.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "layout/metadata/resolved.h"
#include "linker/classes/class_digests.h"
#include "linker/classes/compile_commands.h"
#include "linker/classes/field_layout.h"
#include "linker/classes/intrinsic_table.h"
#include "linker/classes/supertypes.h"
#include "linker/tables/metadata_room.h"
#include "threads/stubs.h"

namespace bromo::linker {
namespace {

// The counts until the tiering policy first hears of a method.
constexpr int32_t kFirstCallCountdown = 60;
constexpr int32_t kFirstLoopCountdown = 1000;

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

// Fills in all of the method except its code.
void declare_method(Method& method, Class& type, const classfile::MethodInfo& info) {
  method.holder = &type;
  method.version = type.version;
  method.name = type.version->symbol_at(info.name);
  method.descriptor = type.version->symbol_at(info.descriptor);
  method.attribute_list = type.version->at_offset(info.attributes_offset);
  const std::string_view name = method.name->text();
  const std::string_view descriptor = method.descriptor->text();
  method.access = info.flags.bits & AccessFlags::kOfMethod;
  method.argument_slots = method.max_locals = info.argument_slots;
  method.result_kind = classfile::result_kind(descriptor);
  method.field_write_permit = name[0] == '<' ? ResolvedField::kInitialize : ResolvedField::kWrite;
  method.is_hidden = type.is_hidden;
  if (info.has_annotations && type.is_privileged) {
    method.attributes().for_each_annotation(
        type.pool(), [&](classfile::Annotation each) { apply_annotation(method, each.type); });
  }
  apply_compile_commands(method);
  if (name == "<clinit>" && descriptor == "()V") type.linkage->initializer = &method;
}

bool build_methods(Class& type, const ClassParts& parts) {
  LinkSpan<uint32_t> keys;
  if (!type.arena->make_array(type.methods, parts.file->methods.size()) ||
      !type.arena->copy_array(keys, parts.vtable.method_keys)) {
    return false;
  }
  type.linkage->method_keys = keys.data();
  type.linkage->itable_length = parts.vtable.itable_length;
  type.linkage->redeclares_package_private = parts.vtable.redeclares_package_private;
  for (uint32_t index = 0; index < type.methods.size(); ++index) {
    Method& method = type.methods[index];
    declare_method(method, type, parts.file->methods[index]);
    attach_code(method, *type.version, parts.file->methods[index]);
    method.dispatch_index = parts.vtable.dispatch_indices[index];

    type.linkage->declares_instance_bodies |= !method.is_static() && !method.is_abstract();
  }
  mark_intrinsics(type);
  return true;
}

bool build_indices(const Class& type) {
  ClassLinkage& linkage = *type.linkage;
  const auto method_key = [&](uint32_t position) { return linkage.method_keys.get()[position]; };
  const auto field_key = [&](uint32_t position) {
    return member_key(type.fields[position].name->hash, type.fields[position].descriptor->hash);
  };
  return index_members(*type.arena, linkage.method_index, type.methods.size(), method_key) &&
         index_members(*type.arena, linkage.field_index, type.fields.size(), field_key);
}

bool adopt_class_file(Class& type, const ClassParts& parts) {
  const classfile::ClassFile& file = *parts.file;
  if (!create_version(type, type, file, parts.untransformed, parts.texts)) return false;
  type.linkage->file_digest = parts.file_digest;
  type.version = type.kept_version;
  type.access = file.flags.bits & AccessFlags::kOfClass;
  type.major_version = file.major_version;
  type.minor_version = file.minor_version;
  return true;
}

// Sets the class's kind and reference strength, which the collector must know.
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

size_t expected_bytes(const ClassParts& parts) {
  constexpr size_t kUsualTableBytes = 96;  // For its supertypes and interfaces.
  const classfile::ClassFile& file = *parts.file;
  return version_bytes(file, parts.untransformed) + sizeof(ClassLinkage) + kUsualTableBytes +
         file.methods.size() * (sizeof(Method) + sizeof(uint32_t)) +
         file.fields.size() * sizeof(Field);
}

bool build_class(Class& type, const ClassParts& parts, const ClassDefinition& definition) {
  const bool is_weak = definition.is_hidden && !definition.is_strong;
  type.loader = parts.loader;
  type.package = parts.package;
  type.super = parts.super;
  type.nest_host = definition.nest_host;
  type.is_hidden = definition.is_hidden;
  type.is_privileged = definition.is_privileged || parts.loader->is_boot_or_platform();
  type.element_kind = ValueKind::kReference;
  type.arena = is_weak ? MetadataArena::create(expected_bytes(parts)) : parts.loader->arena.get();
  if (type.arena == nullptr) return false;
  type.name = intern_symbol(parts.name);
  type.linkage = type.arena->make<ClassLinkage>();
  if (type.name == nullptr || type.linkage == nullptr) return false;
  type.linkage->needs_verification = parts.trust == Trust::kNone;

  classify(type);
  if (!type.arena->copy_array(type.interfaces, parts.interfaces) ||
      !adopt_class_file(type, parts) || !compute_supertypes(type) ||
      !create_fields(type, *parts.file) || !build_methods(type, parts) || !build_indices(type) ||
      !fill_vtable(type, parts.vtable)) {
    return false;
  }
  type.has_finalizer = needs_finalization(type);
  type.is_record = is_record(type);
  type.trusts_final_fields = has_constant_final_fields(type);
  type.digest = compute_digest(type, parts);
  return true;
}

}  // namespace

void attach_code(Method& method, ClassVersion& version, const classfile::MethodInfo& info) {
  method.version = &version;
  if (info.code_offset == 0) return start_cold(method);
  method.resolved = version.resolved;
  method.code_attribute = version.at_offset(info.code_offset);
  const classfile::MethodCode code = method.code();
  method.bytecode = code.bytecode.data();
  method.bytecode_length = static_cast<uint32_t>(code.bytecode.size());
  method.max_locals = code.max_locals;
  method.max_stack = code.max_stack;
  start_cold(method);
}

Method& add_method(Class& type, AddedMethod& added, const classfile::MethodInfo& info) {
  declare_method(added.method, type, info);
  // The method outlives the version whose constant pool has these symbols.
  retain_symbol(*added.method.name);
  retain_symbol(*added.method.descriptor);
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

Throws<Class*> create_class(Thread& thread, const Loader& loader, uint32_t vtable_length,
                            size_t bytes, FunctionRef<bool(Class&)> build) {
  Class* type = nullptr;
  const auto attempt = [&] {
    type = at_address<Class>(allocate_block(Space::kClasses, Class::bytes_for(vtable_length)));
    if (type == nullptr) return false;
    type->vtable_length = vtable_length;
    if (build(*type)) return true;
    free_class(*type);
    return false;
  };
  if (!admit_metadata(thread, loader.kind, Class::bytes_for(vtable_length) + bytes, attempt))
    return thread.thrown();
  return type;
}

Throws<Class*> create_class(Thread& thread, const ClassParts& parts,
                            const ClassDefinition& definition) {
  return create_class(thread, *parts.loader, parts.vtable.length, expected_bytes(parts),
                      [&](Class& type) { return build_class(type, parts, definition); });
}

void free_class(Class& type) {
  for (const AddedMethod* added = type.added_methods; added != nullptr; added = added->next) {
    release_symbol(*added->method.name);
    release_symbol(*added->method.descriptor);
  }
  if (type.kept_version != nullptr) release_version(*type.kept_version);
  if (type.name != nullptr) release_symbol(*type.name);
  if (type.is_hidden && type.arena != nullptr && can_die_alone(type)) type.arena->destroy();
  free_block(Space::kClasses, address_of(&type), Class::bytes_for(type.vtable_length));
}

}  // namespace bromo::linker
