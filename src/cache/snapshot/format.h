// The snapshot file. It belongs to one build of the VM, so its structs have no versions.
#pragma once

#include "cache/file.h"
#include "cache/snapshot/written_pages.h"
#include "layout/metadata/loader.h"
#include "layout/metadata/method.h"
#include "linker/tables/strings.h"

namespace bromo::cache {

// The largest page of any system, so that a section can be mapped whatever the size of a page is.
inline constexpr size_t kSectionAlignment = 64 * kKiB;

// The sections follow the header in this order. The gaps between them hold zeros, so a section may
// be mapped up to the end of its last page.
enum class Section : uint8_t {
  kGlobals,
  kClasses,
  kMetadata,
  kHeap,
  kObjectStarts,
  kCount,
};

struct Extent {
  uint64_t offset;
  uint64_t bytes;
};

// The entry addresses of the methods that have no code of their own.
struct SharedEntries {
  static SharedEntries of_this_process();
  bool operator==(const SharedEntries&) const = default;

  Address addresses[3 + raw(HandlePrimitive::kLinkToNative)];
};

// A class whose initialiser finds objects in its fields, and the classes of those objects.
struct ArchiveHook {
  Link<Class> holder;
  LinkSpan<Link<Class>> classes;
};

// A root slot of a module or loader, and the index of its object in `Contents::roots`.
struct RootField {
  Link<Ref*> field;
  uint32_t index;
};

// The snapshot's table of contents, which lies in the metadata space.
struct Contents {
  Ref roots;  // An Object[].
  LinkSpan<linker::InternedString> interned;
  LinkSpan<RootField> module_roots;
  LinkSpan<ArchiveHook> hooks;
  LinkSpan<Link<Method>> setup_methods;  // Static, to be called at each start.
  LinkSpan<Link<Field>> module_fields;   // The static fields through which the boot layer is found.
};

struct FileHeader {
  static constexpr size_t kMaxRegions = 16;
  static constexpr size_t kMaxPageRuns = 512;

  uint64_t digest;  // The digest of the rest of the header.
  uint64_t platform;
  // A file that still has this time is as it was written. Any other file is checked against
  // `sections_digest`.
  int64_t modified_at;
  uint64_t sections_digest;

  Extent sections[raw(Section::kCount)];
  uint32_t region_bytes[kMaxRegions];  // How full each region of the heap is.
  SharedEntries entries;
  Link<Contents> contents;
  // The system properties that the initialised classes have read, each name between two spaces.
  char property_names[3 * kKiB];
  // The pages that even the least program writes to. Unused runs are empty.
  PageRun first_written[kMaxPageRuns];

  const Extent& operator[](Section section) const { return sections[raw(section)]; }
  uint64_t compute_digest() const;
};

static_assert(sizeof(FileHeader) <= kSectionAlignment);

bool sections_are_intact(const InputFile& file, const FileHeader& header);

// Returns the globals that BROMO_IN_SNAPSHOT marks.
std::span<std::byte> snapshot_globals();

}  // namespace bromo::cache
