// References go first, so that they join the superclass's references or form one run. The other
// fields follow by decreasing size, and the small ones fill whatever alignment has left.
#include "linker/classes/field_layout.h"

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "base/options/options.h"
#include "layout/frames/frozen_stack.h"
#include "layout/objects/pinned_fields.h"
#include "linker/tables/linkage.h"

namespace bromo::linker {
namespace {

constexpr std::string_view kContended = "Ljdk/internal/vm/annotation/Contended;";
constexpr std::string_view kStable = "Ljdk/internal/vm/annotation/Stable;";

// A field that is placed before the others of its class, in this order.
struct PinnedField {
  std::string_view holder;
  std::string_view name;
  uint32_t offset;
  std::string_view injected_descriptor;  // Empty if the class declares the field.
  bool is_link = false;
};

constexpr std::string_view kObject = "Ljava/lang/Object;";
constexpr PinnedField kPinnedFields[] = {
    {"java/lang/Class", "<class>", kMirrorClassOffset, "I", true},
    {"java/lang/Class", "<constants>", kMirrorConstantsOffset, "[Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "<loader>", kClassLoaderLoaderOffset, "I", true},
    {"java/lang/ClassLoader", "<held>", kClassLoaderLoaderOffset + 4, kObject},
    {"java/lang/Module", "<module>", kModuleModuleOffset, "I", true},
    {"java/lang/String", "value", kStringValueOffset},
    {"java/lang/String", "coder", kStringCoderOffset},
    {"java/lang/ref/Reference", "referent", kReferenceReferentOffset},
    {"java/lang/ref/Reference", "discovered", kReferenceDiscoveredOffset},
    {"java/lang/ref/Reference", "next", kReferenceNextOffset},
    {"java/lang/ref/SoftReference", "timestamp", kSoftReferenceTimestampOffset},
    {"java/lang/invoke/MethodHandle", "form", kMethodHandleFormOffset},
    {"java/lang/invoke/LambdaForm", "vmentry", kLambdaFormEntryOffset},
    {"java/lang/invoke/CallSite", "target", kCallSiteTargetOffset},
    {"java/lang/invoke/MemberName", "<target>", kMemberNameTargetOffset, "I", true},
    {"java/lang/invoke/MemberName", "<dispatch>", kMemberNameDispatchOffset, "I"},
    {"java/lang/invoke/ResolvedMethodName", "<method>", kResolvedMethodNameMethodOffset, "I", true},
    {"java/lang/invoke/ResolvedMethodName", "<keeper>", kResolvedMethodNameMethodOffset + 4,
     kObject},
    {"jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress",
     kNativeEntryPointStubOffset},
    {"jdk/internal/vm/Continuation", "<pins>", kFirstFieldOffset, "I"},
    {"jdk/internal/vm/StackChunk", "<words>", kChunkWordsOffset, "[J"},
    {"jdk/internal/vm/StackChunk", "<references>", kChunkReferencesOffset, "[Ljava/lang/Object;"},
    {"jdk/internal/vm/StackChunk", "bottom", kChunkStampOffset},
};

std::span<const PinnedField> pinned_fields_of(const Class& type) {
  if (!type.loader->is_boot()) return {};
  const auto is_own = [&](const PinnedField& field) { return field.holder == type.name->text(); };
  const PinnedField* first = std::ranges::find_if(kPinnedFields, is_own);
  return {first, std::find_if_not(first, std::end(kPinnedFields), is_own)};
}

uint32_t take_space(FieldSpace& space, ValueKind kind) {
  const uint32_t wanted = size_log2(kind);
  for (uint32_t hole = wanted; hole < std::size(space.holes); ++hole) {
    const uint32_t offset = std::exchange(space.holes[hole], 0);
    if (offset == 0) continue;
    for (uint32_t rest = wanted; rest < hole; ++rest) space.holes[rest] = offset + (1U << rest);
    return offset;
  }
  for (uint32_t hole = 0; hole < wanted; ++hole) {
    if ((space.end & (1U << hole)) == 0) continue;
    space.holes[hole] = space.end;
    space.end += 1U << hole;
  }
  return std::exchange(space.end, space.end + size_in_bytes(kind));
}

// The default padding is two cache lines, because processors fetch them in pairs.
void pad(FieldSpace& space) { space = {.end = space.end + options().contended_padding_bytes}; }

// Places the fields for which `is_chosen` holds, and that have no place yet.
template <typename Predicate>
void place(std::span<Field> fields, FieldSpace& space, Predicate is_chosen) {
  constexpr uint32_t kReferenceRank = 4;
  for (uint32_t rank = kReferenceRank + 1; rank-- > 0;) {
    for (Field& field : fields) {
      if (field.offset != 0) continue;
      const bool is_reference = field.kind == ValueKind::kReference;
      if ((is_reference ? kReferenceRank : size_log2(field.kind)) != rank) continue;
      if (is_chosen(field)) field.offset = take_space(space, field.kind);
    }
  }
}

// Returns the annotation's text, or nullopt if the annotation is absent.
std::optional<std::string_view> find_annotation(const Class& type, classfile::Attributes attributes,
                                                std::string_view wanted) {
  std::optional<std::string_view> found;
  attributes.for_each_annotation(type.pool(), [&](classfile::Annotation annotation) {
    if (annotation.type == wanted) found = annotation.text;
  });
  return found;
}

bool may_be_contended(const Class& type) {
  return options().enable_contended && (type.is_privileged || !options().restrict_contended);
}

// The @Contended fields, with their groups' names. Fields of one group lie together, and a field
// with no group lies alone.
using ContendedFields = std::map<const Field*, std::string_view>;

void pin_fields(Class& type, std::span<const PinnedField> pinned, FieldSpace& space) {
  for (const PinnedField& pin : pinned) {
    Field* field = std::ranges::find_if(
        type.fields, [&](const Field& candidate) { return candidate.name->text() == pin.name; });
    if (field != type.fields.end()) field->offset = take_space(space, field->kind);
    if (field == type.fields.end() || field->offset != pin.offset) {
      fatal("the class library's {}.{} is missing or misplaced", pin.holder, pin.name);
    }
  }
}

void lay_out_instance(Class& type, std::span<const PinnedField> pinned,
                      const ContendedFields& contended) {
  FieldSpace space = type.super == nullptr ? FieldSpace{.end = kFirstFieldOffset}
                                           : type.super->linkage->instance_space;
  const bool is_padded =
      may_be_contended(type) && find_annotation(type, type.attributes(), kContended);
  pin_fields(type, pinned, space);
  if (is_padded) pad(space);
  place(type.fields.span(), space,
        [&](const Field& field) { return !field.is_static() && !contended.contains(&field); });
  for (const auto& [first, group] : contended) {
    if (first->offset != 0) continue;
    pad(space);
    place(type.fields.span(), space, [&](const Field& field) {
      return &field == first ||
             (!field.is_static() && !group.empty() && contended.at(&field) == group);
    });
  }
  if (is_padded || !contended.empty()) pad(space);
  type.linkage->instance_space = space;
  type.fields_end = space.end;
}

bool is_traced(const Class& type, const Field& field) {
  if (field.is_static() || field.kind != ValueKind::kReference) return false;
  return type.kind != ClassKind::kReference ||
         (field.offset != kReferenceReferentOffset && field.offset != kReferenceDiscoveredOffset);
}

bool find_reference_runs(Class& type) {
  if (type.super != nullptr) type.reference_runs = type.super->reference_runs;
  std::vector<ReferenceRun> runs;
  for (const Field& field : type.fields) {
    if (is_traced(type, field)) runs.push_back({field.offset, 1});
  }
  if (runs.empty()) return true;

  runs.insert(runs.end(), type.reference_runs.begin(), type.reference_runs.end());
  std::ranges::sort(runs, {}, &ReferenceRun::offset);
  size_t last = 0;
  for (size_t index = 1; index < runs.size(); ++index) {
    if (runs[last].offset + runs[last].count * sizeof(Ref) == runs[index].offset) {
      runs[last].count += runs[index].count;
    } else {
      runs[++last] = runs[index];
    }
  }
  return type.arena->copy_array(type.reference_runs, std::span{runs}.first(last + 1));
}

void name_field(Field& field, Class& holder, const Symbol* name, const Symbol* descriptor) {
  field.holder = &holder;
  field.name = name;
  field.descriptor = descriptor;
  field.kind = kind_of_descriptor(descriptor->text()[0]);
}

}  // namespace

bool create_fields(Class& type, const classfile::ClassFile& file) {
  const std::span<const PinnedField> pinned = pinned_fields_of(type);
  const auto is_injected = [](const PinnedField& pin) { return !pin.injected_descriptor.empty(); };
  const auto injected_count = static_cast<size_t>(std::ranges::count_if(pinned, is_injected));
  if (!type.arena->make_array(type.fields, file.fields.size() + injected_count)) return false;

  const ClassVersion& version = *type.version;
  ContendedFields contended;
  Field* field = type.fields.begin();
  for (const classfile::FieldInfo& info : file.fields) {
    name_field(*field, type, version.symbol_at(info.name), version.symbol_at(info.descriptor));
    field->access = info.flags.bits & AccessFlags::kOfField;
    field->attribute_list = version.at_offset(info.attributes_offset);
    if (info.has_annotations && may_be_contended(type)) {
      const auto attributes = classfile::Attributes::at(field->attribute_list);
      field->is_stable = type.is_privileged && find_annotation(type, attributes, kStable);
      const auto group = find_annotation(type, attributes, kContended);
      if (group && !field->is_static()) contended.emplace(field, *group);
    }
    ++field;
  }
  for (const PinnedField& pin : pinned) {
    if (!is_injected(pin)) continue;
    Link<const Symbol> symbols[2];  // A class with injected fields is never unloaded.
    if (!intern_symbols(std::array{pin.name, pin.injected_descriptor}, symbols)) return false;
    name_field(*field, type, symbols[0], symbols[1]);
    field->access = AccessFlags::kPrivate | AccessFlags::kSynthetic;
    field->is_injected = true;
    ++field;
  }
  lay_out_instance(type, pinned, contended);
  return find_reference_runs(type);
}

bool holds_link(const Field& field) {
  return field.is_injected &&
         std::ranges::any_of(pinned_fields_of(*field.holder), [&](const PinnedField& pin) {
           return pin.is_link && pin.offset == field.offset;
         });
}

void lay_out_statics(Class& type, uint32_t start) {
  FieldSpace space{.end = align_up(start, sizeof(Ref))};
  const auto references = std::ranges::count_if(type.fields, [](const Field& field) {
    return field.is_static() && field.kind == ValueKind::kReference;
  });
  type.static_references = {space.end, static_cast<uint32_t>(references)};
  place(type.fields.span(), space, [](const Field& field) { return field.is_static(); });
  type.statics_end = space.end;
}

}  // namespace bromo::linker
