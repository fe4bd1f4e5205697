// The checks of a class against its name and its supertypes, and its entry into the dictionary.
// They come before anything is allocated, so a refused class costs its loader nothing.
#include "linker/loading/defining.h"

#include "base/digest.h"
#include "base/log/log.h"
#include "base/options/options.h"
#include "base/snapshot_section.h"
#include "classfile/descriptor.h"
#include "classfile/format/parser.h"
#include "linker/classes/class_factory.h"
#include "linker/classes/mirrors.h"
#include "linker/loaders/access.h"
#include "linker/loaders/boot_path.h"
#include "linker/loaders/loader_records.h"
#include "linker/loaders/modules.h"
#include "linker/loaders/runtime_image.h"
#include "linker/loading/derivation.h"
#include "linker/loading/loading.h"
#include "linker/loading/loading_cause.h"
#include "linker/loading/recorder_edits.h"
#include "linker/tables/load_timer.h"
#include "linker/tables/metadata_room.h"
#include "linker/tables/parsed_class.h"
#include "linker/tables/verification_cache.h"
#include "linker/tables/well_known.h"
#include "threads/recorder_hooks.h"

namespace bromo::linker {
namespace {

using classfile::dotted_name;

BROMO_IN_SNAPSHOT uint64_t hidden_class_count = 0;

std::string unique_hidden_name(std::string_view name) {
  return format("{}+0x{:016x}", name, fetch_add(hidden_class_count, 1) + 1);
}

// The JDK's own modules are as trustworthy in the other built-in loaders as in the boot loader.
bool is_from_jdk_image(const Loader& loader, const ClassDefinition& definition) {
  if (!definition.source.starts_with("jrt:/") || !options().module_patches.empty()) return false;
  const Package* package = find_package(loader, classfile::package_of(definition.name));
  return package != nullptr && is_jdk_module(*package->module);
}

// Returns the class that was read ahead, if the library's loader passes the image's own bytes.
std::unique_ptr<ParsedClass> take_from_image(const Loader& loader,
                                             const ClassDefinition& definition) {
  if (read_ahead_hooks.take_from_image == nullptr) return nullptr;
  const Module& module = *find_package(loader, classfile::package_of(definition.name))->module;
  auto parsed = read_ahead_hooks.take_from_image(module.name->text(), definition.name);
  const bool is_same = parsed != nullptr && parsed->bytes.size() == definition.bytes.size() &&
                       lies_in_image(definition.bytes.data());
  return is_same ? std::move(parsed) : nullptr;
}

Trust trust_in(const Loader& loader, bool is_library) {
  if (options().verification == Verification::kAll) return Trust::kNone;
  if (is_library) return Trust::kFull;
  const bool skips = loader.is_boot() || options().verification == Verification::kNone;
  return skips ? Trust::kUnverified : Trust::kNone;
}

Thrown raise_duplicate(Thread& thread, const Loader& loader, const Class& earlier) {
  return thread.raise(Error::kLinkage, "loader {} attempted duplicate {} definition for {}. ({})",
                      describe_loader(loader), kind_word(earlier), earlier.external_name(),
                      describe_location_with_parent(earlier));
}

class Definer : Immovable {
 public:
  // `parsed` is null, or has the definition's bytes.
  Definer(Thread& thread, Loader& loader, const ClassDefinition& definition, Trust trust,
          bool may_race, std::unique_ptr<ParsedClass> parsed)
      : thread_{thread},
        loader_{loader},
        definition_{definition},
        may_race_{may_race},
        change_{&loader, definition.name, definition.protection_domain, definition.bytes},
        parsed_{std::move(parsed)},
        parts_{.file = &file_, .loader = &loader, .trust = trust} {}

  ~Definer() {
    if (parsed_ == nullptr) return;
    parsed_->file = std::move(file_);
    read_ahead_hooks.give_back(std::move(parsed_));
  }

  // Afterwards the class is complete, but no loader finds it yet.
  Throws<Class*> create() {
    const LoadTimer timer;
    let_tools_transform();
    if (!parse() || !choose_name()) return thread_.thrown();
    note_if_from_image();
    if (!load_supertypes() || !edit_for_recorder()) return thread_.thrown();
    if (!plan_vtable(thread_, file_, parts_.super, *parts_.package, parts_.vtable)) {
      return thread_.thrown();
    }
    const auto allocated = create_class(thread_, parts_, definition_);
    if (!allocated) return allocated;
    Class& type = **allocated;
    // The classes up to java.lang.Class get their mirrors from `bootstrap`.
    if (well_known.mirror != nullptr &&
        !create_mirror(thread_, type, definition_.protection_domain, definition_.class_data)) {
      free_class(type);
      return thread_.thrown();
    }
    if (const uint64_t id = recorder_edits_.class_id()) recorder_hooks.class_created(type, id);
    enlist_class(type);
    store_relaxed(type.package->has_classes, true);
    if (log_enabled(LogTag::kClassLoad)) {
      log(LogTag::kClassLoad, "{} source: {}", type.external_name(), definition_.source);
    }
    log_loading_cause(thread_, type);
    return &type;
  }

  // Tells agents of the class, once it is there to stay.
  void announce(Class& type) const {
    notify_recorder(recorder_hooks.class_defined, thread_, type, recorder_edits_.class_id());
    notify_tools(tool_hooks.class_loaded, thread_, type, !change_.new_bytes.empty());
  }

 private:
  void let_tools_transform() {
    if (definition_.is_hidden) return;
    notify_tools(tool_hooks.class_file_loading, thread_, change_);
    parts_.untransformed = change_.untransformed;
    if (change_.new_bytes.empty()) return;
    // An agent's bytes are verified, whichever loader they are for.
    parts_.trust =
        options().verification == Verification::kNone ? Trust::kUnverified : Trust::kNone;
  }

  Throws<void> parse() {
    const std::span<const uint8_t> bytes =
        change_.new_bytes.empty() ? definition_.bytes : change_.new_bytes;
    const bool is_known = parsed_ != nullptr && change_.new_bytes.empty();
    parts_.file_digest = is_known ? parsed_->file_digest : digest(std::as_bytes(bytes));
    parse_options_ = {.expected_name = definition_.name,
                      .trusted = parts_.trust == Trust::kFull,
                      .allows_duplicate_members = parts_.trust == Trust::kUnverified,
                      .enable_preview = options().enable_preview};
    if (adopt_parsed_class()) return {};
    const auto has_passed = verification_cache.is_well_formed;
    parse_options_.trusted =
        parse_options_.trusted || (has_passed != nullptr && has_passed(parts_.file_digest));
    const auto failure = classfile::parse(bytes, parse_options_, file_);
    if (failure) return raise_failure(thread_, *failure);
    return {};
  }

  bool adopt_parsed_class() {
    if (parsed_ == nullptr && read_ahead_hooks.take != nullptr)
      parsed_ = read_ahead_hooks.take(parts_.file_digest);
    if (parsed_ == nullptr || parsed_->file_digest != parts_.file_digest ||
        !(parsed_->is_format_checked || parse_options_.trusted)) {
      return false;
    }
    file_ = std::move(parsed_->file);
    parts_.texts = &parsed_->texts;
    log(LogTag::kCache, "Already parsed: {}", file_.name());
    return true;
  }

  void note_if_from_image() const {
    if (read_ahead_hooks.note_image_class == nullptr || parts_.trust != Trust::kFull ||
        !parts_.package->module->is_named() ||
        !(definition_.source.starts_with("jrt:/") || definition_.source == runtime_image_path())) {
      return;
    }
    read_ahead_hooks.note_image_class(parts_.package->module->name->text(), parts_.name,
                                      file_.bytes.size());
  }

  Throws<void> edit_for_recorder() {
    if (definition_.is_hidden || parts_.super == nullptr) return {};
    const uint8_t* unedited = file_.bytes.data();
    const auto failure =
        recorder_edits_.apply(thread_, change_, *parts_.super, nullptr, parse_options_, file_);
    if (failure) return raise_failure(thread_, *failure);
    parts_.untransformed = change_.untransformed;
    if (file_.bytes.data() != unedited) {
      parts_.file_digest = digest(std::as_bytes(file_.bytes));
      parts_.texts = nullptr;
    }
    return {};
  }

  Throws<void> choose_name() {
    const std::string_view name = definition_.name.empty() ? file_.name() : definition_.name;
    if (definition_.is_hidden) {
      parts_.name = hidden_name_ = unique_hidden_name(name);
    } else if (name == file_.name()) {
      parts_.name = name;
    } else {
      return thread_.raise(Error::kNoClassDefFound, "{} (wrong name: {})", name, file_.name());
    }
    const std::string_view package = classfile::package_of(name);
    if (!loader_.is_boot_or_platform() && name.starts_with("java/")) {
      return thread_.raise(Error::kSecurity, "Prohibited package name: {}", dotted_name(package));
    }
    if (!may_race_) {
      if (const Class* earlier = find_loaded_class(loader_, parts_.name)) {
        return raise_duplicate(thread_, loader_, *earlier);
      }
    }
    const auto record = package_in(thread_, loader_, package);
    if (!record) return record.thrown();
    parts_.package = *record;
    return {};
  }

  Throws<void> load_supertypes() {
    Derivation derivation{thread_, loader_, parts_.name};
    const classfile::ConstantPool pool = file_.pool();
    for (const classfile::PoolIndex index : file_.interfaces()) {
      const auto interface = derivation.load_supertype(pool.class_name(index));
      if (!interface) return interface.thrown();
      if (!interface->is_interface()) {
        return incompatible("class {} can not implement {}, because it is not an interface ({})",
                            own_name(), interface->external_name(), describe_location(**interface));
      }
      parts_.interfaces.push_back(*interface);
    }
    if (file_.super_class == 0) return {};
    const auto super = derivation.load_supertype(pool.class_name(file_.super_class));
    if (!super) return super.thrown();
    parts_.super = *super;
    if (super->is_interface()) {
      return incompatible("class {} has interface {} as super class", own_name(),
                          super->external_name());
    }
    if (super->is_final()) {
      return incompatible("class {} cannot inherit from final class {}", own_name(),
                          super->external_name());
    }
    return parts_.trust == Trust::kFull ? Throws<void>{} : check_supertypes();
  }

  Throws<void> check_supertypes() {
    if (!check_sealed(*parts_.super) || !check_access(*parts_.super)) return thread_.thrown();
    for (Class* interface : parts_.interfaces) {
      if (!check_sealed(*interface) || !check_access(*interface)) return thread_.thrown();
    }
    return {};
  }

  Throws<void> check_sealed(const Class& super) {
    const classfile::ConstantPool pool = super.pool();
    const auto permitted = super.attributes().permitted_subclasses(pool);
    if (!permitted) return {};
    if (&module_of(super) != parts_.package->module) {
      return incompatible(
          "Failed same module check: subclass {} is in module '{}' with loader {}, "
          "and sealed class {} is in module '{}' with loader {}",
          own_name(), module_name(*parts_.package->module), describe_loader(loader_),
          super.external_name(), module_name(module_of(super)), describe_loader(*super.loader));
    }
    if (!file_.flags.is_public() && super.package != parts_.package) {
      return incompatible(
          "Failed same package check: non-public subclass {} is in package '{}' "
          "with classloader {}, and sealed class {} is in package '{}' with "
          "classloader {}",
          own_name(), package_name(*parts_.package), describe_loader(loader_),
          super.external_name(), package_name(*super.package), describe_loader(*super.loader));
    }
    for (const classfile::PoolIndex index : *permitted) {
      if (pool.class_name(index) == parts_.name) return {};
    }
    return incompatible(
        "Failed listed permitted subclass check: class {} is not a permitted "
        "subclass of {}",
        own_name(), super.external_name());
  }

  Throws<void> check_access(Class& super) {
    // The access check and its messages read only these fields.
    Class stand_in{
        .loader = &loader_, .package = parts_.package, .is_hidden = definition_.is_hidden};
    if (can_access_class(stand_in, super)) return {};
    if (!take_metadata(thread_,
                       [&] { return (stand_in.name = intern_symbol(parts_.name)) != nullptr; })) {
      return thread_.thrown();
    }
    const std::string message = describe_inaccessible(stand_in, super);
    release_symbol(*stand_in.name);
    return thread_.raise_with_message(Error::kIllegalAccess, message);
  }

  static std::string describe_inaccessible(const Class& type, const Class& super) {
    const std::string reason = module_access_problem(type, super);
    if (!reason.empty()) {
      return format("{} check failed: {}",
                    super.is_interface() ? "superinterface" : "superclass access", reason);
    }
    const char* role = super.is_abstract() ? "abstract superclass" : "superclass";
    return format("class {} cannot access its {} {} ({})", type.external_name(),
                  super.is_interface() ? "superinterface" : role, super.external_name(),
                  describe_locations(type, super));
  }

  static std::string_view module_name(const Module& module) {
    return module.is_named() ? module.name->text() : "unnamed module";
  }

  static std::string_view package_name(const Package& package) {
    return package.name->length() == 0 ? "unnamed" : package.name->text();
  }

  std::string own_name() const { return dotted_name(parts_.name); }

  template <typename... Args>
  Thrown incompatible(FormatString<Args...> pattern, const Args&... args) {
    return thread_.raise(Error::kIncompatibleClassChange, pattern, args...);
  }

  Thread& thread_;
  Loader& loader_;
  const ClassDefinition& definition_;
  bool may_race_;  // The boot loader takes no lock, and the first definition wins.
  ClassFileChange change_;
  classfile::ParseOptions parse_options_;
  RecorderEdits recorder_edits_;
  std::unique_ptr<ParsedClass> parsed_;
  classfile::ClassFile file_;
  std::string hidden_name_;
  ClassParts parts_;
};

// Nothing finds a hidden class by name, so nothing else keeps it or its nest host alive.
Throws<void> hold_hidden_class(Thread& thread, Class& type, const ClassDefinition& definition) {
  if (definition.is_strong && !type.loader->is_permanent() &&
      !hold_for_loader(thread, *type.loader, mirror_of(thread, type))) {
    return thread.thrown();
  }
  const Class* host = definition.nest_host;
  if (host != nullptr && host->is_hidden && !add_constant(thread, type, mirror_of(thread, *host))) {
    return thread.thrown();
  }
  return {};
}

}  // namespace

Throws<Class*> define_class(Thread& thread, Loader& loader, const ClassDefinition& definition) {
  if (!check_name_length(thread, definition.name) || !check_constructed(thread, loader)) {
    return thread.thrown();
  }
  const bool is_from_image = is_from_jdk_image(loader, definition);
  const bool is_library = is_from_image || (loader.is_boot() && definition.is_privileged);
  std::unique_ptr<ParsedClass> parsed =
      is_from_image ? take_from_image(loader, definition) : nullptr;
  const bool reads_image = parsed == nullptr && definition.source.starts_with("jrt:/");
  Definer definer{thread, loader,           definition, trust_in(loader, is_library),
                  false,  std::move(parsed)};
  const auto type = definer.create();
  if (!type) return type;
  if (reads_image) note_copied_from_image(definition.bytes.size());
  if (definition.is_hidden) {
    if (!hold_hidden_class(thread, **type, definition)) return thread.thrown();
  } else {
    const auto recorded = record_class(thread, loader, **type);
    if (!recorded) return recorded;
    if (*recorded != *type) return raise_duplicate(thread, loader, **recorded);
  }
  definer.announce(**type);
  return type;
}

Throws<Class*> define_class(Thread& thread, Handle class_loader,
                            const ClassDefinition& definition) {
  const auto loader = loader_of(thread, class_loader);
  if (!loader) return loader.thrown();
  return define_class(thread, **loader, definition);
}

Throws<Class*> define_boot_class(Thread& thread, std::string_view name) {
  auto file = find_boot_class_file(name);
  if (!file) return nullptr;
  Loader& loader = boot_loader();
  const ClassDefinition definition{
      .bytes = file->parsed != nullptr ? file->parsed->bytes : file->bytes,
      .name = name,
      .source = file->source};
  Definer definer{thread,     loader,
                  definition, trust_in(loader, file->is_from_image),
                  true,       std::move(file->parsed)};
  const auto type = definer.create();
  if (!type) return type;
  if (!module_of(**type).is_named() && type->package->boot_source == nullptr) {
    store_release(type->package->boot_source, intern_symbol(file->source));
  }
  const auto recorded = record_class(thread, loader, **type);
  if (recorded && *recorded == *type) definer.announce(**type);
  return recorded;
}

Thrown raise_failure(Thread& thread, const classfile::Failure& failure) {
  using enum classfile::FailureKind;
  switch (failure.kind) {
    case kClassFormatError:
    case kMissingCode: return thread.raise_with_message(Error::kClassFormat, failure.message);
    case kUnsupportedClassVersionError:
      return thread.raise_with_message(Error::kUnsupportedClassVersion, failure.message);
    case kNoClassDefFoundError:
      return thread.raise_with_message(Error::kNoClassDefFound, failure.message);
    case kVerifyError: return thread.raise_with_message(Error::kVerify, failure.message);
    case kAlreadyThrown: return thread.thrown();
  }
  BROMO_UNREACHABLE();
}

}  // namespace bromo::linker
