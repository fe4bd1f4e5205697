#include "cache/application/portable_relocation.h"

#include <algorithm>

#include "base/format.h"
#include "cache/application/run_identity.h"

// The linker defines these: the first byte of the VM's library, and the end of its instructions.
extern "C" const char __ehdr_start[];
extern "C" const char _etext[];

namespace bromo::cache {
namespace {

using optimizer::Transcript;

bool is_inside(Address address, const void* start, size_t bytes) {
  return address - address_of(start) < bytes;
}

// Whether the address is in one of the stubs that every run generates first, at places that the
// run's key vouches for.
bool is_in_shared_stub(Address address) {
  return address - address_space.code_space < stub_layout().bytes;
}

// Returns the address that the addend is added to.
Address base_of(const PortableRelocation& relocation, const Transcript& transcript) {
  const auto type = [&]() -> Class& { return transcript.class_at(relocation.subject.holder); };
  switch (relocation.kind) {
    case RelocationKind::kNone:
    case RelocationKind::kLabelAddress:
    case RelocationKind::kConstantSlot: return 0;
    case RelocationKind::kCodeTarget: return address_space.code_space;
    case RelocationKind::kRuntimeFunction: return address_of(__ehdr_start);
    case RelocationKind::kClassId: return raw(type().id());
    case RelocationKind::kHeader: return Header{type().id()}.word();
    case RelocationKind::kSecondaryHash: return type().secondary_hash;
    case RelocationKind::kMetadata:
      return relocation.is_in_method != 0 ? Link{&transcript.method_at(relocation.subject)}.bits()
                                          : Link{&type()}.bits();
  }
  BROMO_UNREACHABLE();
}

bool find_metadata(PortableRelocation& portable, Address address, Transcript& transcript) {
  const auto choose = [&](const Method& method) {
    portable.is_in_method = 1;
    portable.subject = transcript.number_of(method);
    return true;
  };
  for (optimizer::ClassNumber number{}; number < transcript.class_count(); ++number) {
    const Class& type = transcript.class_at(number);
    if (is_inside(address, &type, Class::bytes_for(type.vtable_length))) {
      portable.subject.holder = number;
      return true;
    }
    if (is_inside(address, type.methods.data(), type.methods.span().size_bytes())) {
      return choose(type.methods[(address - address_of(type.methods.data())) / sizeof(Method)]);
    }
  }
  return std::ranges::any_of(transcript.handle_primitives(), [&](const Method* method) {
    return is_inside(address, method, sizeof *method) && choose(*method);
  });
}

bool find_hashed_class(PortableRelocation& portable, uint32_t hash, const Transcript& transcript) {
  int matches = 0;
  for (optimizer::ClassNumber number{}; number < transcript.class_count(); ++number) {
    const Class& type = transcript.class_at(number);
    if (type.is_primary() || type.secondary_hash != hash) continue;
    portable.subject.holder = number;
    ++matches;
  }
  return matches == 1;
}

bool find_subject(PortableRelocation& portable, uint64_t target, Transcript& transcript) {
  const auto word = static_cast<uint32_t>(target);
  const auto choose = [&](ClassId id) {
    portable.subject.holder = transcript.number_of(Class::from_id(id));
    return true;
  };
  switch (portable.kind) {
    case RelocationKind::kCodeTarget: return is_in_shared_stub(target);
    case RelocationKind::kRuntimeFunction:
      return is_inside(target, __ehdr_start, address_of(_etext) - address_of(__ehdr_start));
    case RelocationKind::kClassId: return choose(ClassId{word});
    case RelocationKind::kHeader: return choose(Header::ClassBits::decode(word));
    case RelocationKind::kSecondaryHash: return find_hashed_class(portable, word, transcript);
    case RelocationKind::kMetadata: return find_metadata(portable, window_base + word, transcript);
    default: return true;
  }
}

}  // namespace

PortableRelocation PortableRelocation::of(const Relocation& relocation, Transcript& transcript) {
  PortableRelocation portable{relocation.offset, relocation.kind, relocation.format};
  if (!find_subject(portable, relocation.target, transcript)) {
    transcript.give_up(bromo::format("no other run can work out {:#x}, a relocation of kind {}",
                                     relocation.target, raw(relocation.kind)));
  }
  if (transcript.obstacle() == nullptr) {
    portable.addend = static_cast<uint32_t>(relocation.target - base_of(portable, transcript));
  }
  return portable;
}

Relocation PortableRelocation::in_this_run(const Transcript& transcript) const {
  return {offset, kind, format, base_of(*this, transcript) + static_cast<int32_t>(addend)};
}

}  // namespace bromo::cache
