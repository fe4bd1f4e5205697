#include "linker/snapshot/snapshot_preparation.h"

#include <tsl/robin_set.h>

#include "classfile/bytecode_stream.h"
#include "layout/metadata/resolved.h"
#include "linker/classes/class_factory.h"
#include "linker/classes/dispatch_tables.h"
#include "linker/classes/members.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/modules.h"
#include "linker/loading/loading.h"
#include "linker/resolution/member_resolver.h"
#include "linker/resolution/resolution.h"
#include "linker/tables/name_table.h"
#include "linker/tables/well_known.h"

namespace bromo::linker {
namespace {

using classfile::Tag;
using ClassSet = tsl::robin_set<const Class*>;

template <typename T, typename Keeps>
void filter_list(Link<T>& first, Link<T> T::* next, Keeps keeps) {
  for (Link<T>* link = &first; *link != nullptr;) {
    if (keeps(**link)) {
      link = &(**link.*next);
    } else {
      *link = **link.*next;
    }
  }
}

template <typename T, typename Keeps>
void filter_table(Loader& loader, Link<NameTable<T>>& table, Keeps keeps) {
  const Link<NameTable<T>> old = std::exchange(table, {});
  for_each_named(old, [&](T& entry) {
    if (!keeps(entry)) return;
    BROMO_CHECK(make_room_for_names(*loader.arena, table, 1));  // The program has not started.
    place_named(*table, entry);
  });
}

void filter_boot_classes(FunctionRef<bool(Class&)> keeps) {
  Loader& loader = boot_loader();
  filter_list(loader.first_class, &Class::next_in_loader, keeps);
  filter_table(loader, loader.dictionary, keeps);
  recount_classes();
}

void empty_other_loaders() {
  filter_list(boot_loader().next, &Loader::next, [](Loader& loader) {
    loader.first_class = nullptr;
    loader.dictionary = nullptr;
    return loader.is_permanent();
  });
  for (Loader* loader = &boot_loader(); loader != nullptr; loader = loader->next) {
    forget_dead_modules(*loader, [](const Loader& other) { return !other.is_permanent(); });
    filter_list(loader->first_module, &Module::next_in_loader,
                [](const Module& module) { return !module.is_named() || outlives_run(module); });
    filter_table(*loader, loader->packages, [](const Package& package) {
      return package.module->is_named() && outlives_run(*package.module);
    });
  }
  boot_loader().unnamed_module->object = nullptr;
}

void resolve_ahead(Method& method) {
  const std::span<const uint8_t> bytecode = method.code().bytecode;
  for (const classfile::Instruction instruction : classfile::BytecodeStream{bytecode}) {
    const Opcode opcode = instruction.opcode();
    if (opcode >= Opcode::kGetstatic && opcode <= Opcode::kPutfield) {
      try_resolve_field(method, opcode, instruction.pool_index());
    } else if (opcode >= Opcode::kInvokevirtual && opcode <= Opcode::kInvokeinterface) {
      try_resolve_call(method, &bytecode[instruction.bci()]);
    }
  }
}

// Forgets what depends on a dropped class, an initialisation that is undone or a dropped constant.
class PoolRewinder {
 public:
  PoolRewinder(Class& type, const ClassSet& kept) : type_{type}, kept_{kept} {}

  void run() {
    const classfile::ConstantPool pool = type_.pool();
    for (PoolIndex index{1}; index < pool.size(); ++index) {
      uint32_t& word = type_.version->resolved.get()[index];
      if (word != 0 && !rewind(pool.tag(index), word)) word = 0;
    }
    type_.version->failures = nullptr;
  }

 private:
  bool rewind(Tag tag, uint32_t& word) const {
    switch (tag) {
      case Tag::kClass: return kept_.contains(Link<Class>::from_bits(word));
      case Tag::kFieldRef: return rewind(*Link<ResolvedField>::from_bits(word));
      case Tag::kMethodRef:
      case Tag::kInterfaceMethodRef: return rewind(*Link<ResolvedCall>::from_bits(word));
      case Tag::kInvokeDynamic:
        word = rewind_sites(Link<ResolvedCall>::from_bits(word)).bits();
        return true;
      default: return has_constant(word);
    }
  }

  bool rewind(ResolvedField& record) const {
    if (record.field->is_static() && !record.holder->is_initialized()) record.permits = 0;
    return kept_.contains(record.holder);
  }

  // An invoker's MemberName is the constant before its appendix.
  bool rewind(ResolvedCall& call) const {
    if (!call.method->holder->is_initialized()) call.permits &= ~ResolvedCall::kStatic;
    return kept_.contains(call.method->holder) &&
           (call.named_class == nullptr || kept_.contains(call.named_class)) &&
           (call.appendix == 0 || (has_constant(call.appendix) && has_constant(call.appendix - 1)));
  }

  Link<ResolvedCall> rewind_sites(Link<ResolvedCall> first) const {
    filter_list(first, &ResolvedCall::next,
                [&](ResolvedCall& call) { return rewind(call) && call.permits != 0; });
    return first;
  }

  bool has_constant(uint32_t index) const { return !resolved_object(type_, index).is_null(); }

  Class& type_;
  const ClassSet& kept_;
};

void forget_subtypes(Class& type) {
  for (Method& method : type.methods) method.is_overridden = 0;
  type.linkage->are_subtype_words_final = false;
  // Arrays are always among their subtypes.
  if (&type == well_known.object || &type == well_known.cloneable ||
      &type == well_known.serializable) {
    return;
  }
  type.has_subtype = type.concrete_subtype = 0;
}

}  // namespace

bool outlives_run(const Module& module) {
  return module.is_named() ? module.location != nullptr : !module.loader->is_boot();
}

void prepare_for_snapshot(Thread& thread, std::span<Class* const> classes,
                          FunctionRef<bool(const Class&)> stays_initialized) {
  const ClassSet kept{classes.begin(), classes.end()};
  filter_boot_classes([&](Class& type) { return kept.contains(&type); });
  empty_other_loaders();

  std::vector<Class*> defined;
  for (Class* type : classes) {
    if (!kept.contains(type->array_class)) type->array_class = nullptr;
    if (type->linkage != nullptr) defined.push_back(type);
  }
  for (Class* type : defined) {
    if (!stays_initialized(*type)) type->state = ClassState::kLinked;
    type->linkage->initialization_error = 0;
    forget_subtypes(*type);
  }
  for (Class* type : defined) {
    if (type->is_initialized()) announce_subtype(thread, *type);
    PoolRewinder{*type, kept}.run();
    for (Method& method : type->methods) {
      make_cold(method);
      if (method.bytecode != nullptr) resolve_ahead(method);
    }
  }
}

void keep_only_java_base() {
  Loader& loader = boot_loader();
  filter_boot_classes([](Class& type) { return &module_of(element_class(type)) == &java_base(); });
  filter_table(loader, loader.packages, [](Package& package) {
    if (package.exported_to != nullptr) package.exported_to = nullptr;
    return package.module == &java_base();
  });
  loader.next = nullptr;
  loader.first_module = &java_base();
  java_base().next_in_loader = loader.unnamed_module;
}

void reset_method_entries() {
  for_each_class([](Class& type) {
    for (Method& method : type.methods) make_cold(method);
    for_each_table_method(type, [](Method& method) { make_cold(method); });
  });
  reset_handle_primitive_entries();
}

}  // namespace bromo::linker
