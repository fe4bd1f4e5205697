// A list of the metadata that is in use, and of each word in it that is a link. With this list the
// snapshot can leave out the rest, and sort what it keeps.
//
// Both lists check themselves. A record's type says where its links are, so a new member needs no
// change here. A record that is missed leaves a link that leads to no record, which the writer
// refuses.
#pragma once

#include <tsl/robin_set.h>

#include <type_traits>
#include <vector>

#include "layout/metadata/loader.h"

namespace bromo::linker {

// Records that are used alike lie together, so that a run touches and copies few pages.
enum class RecordGroup : uint8_t {
  kTables,
  kPools,
  kMethods,
  kResolved,
  kDescriptions,
  kSymbols,
  kClassFiles,
  kInPlace,  // A class, whose address is its id.
};

class Inventory {
 public:
  struct Piece {
    Address start;
    uint32_t bytes;
    uint8_t alignment;
    RecordGroup group;
  };

  // Lists the record and its links. Returns false if the record is null or was listed before.
  template <typename T>
  bool add(T* record, RecordGroup group, size_t trailing_bytes = 0) {
    if (!add_piece(record, sizeof(T) + trailing_bytes, alignof(T), group)) return false;
    add_links_in(*record);
    return true;
  }

  template <typename T>
  void add_array(std::span<T> records, RecordGroup group) {
    if (!add_piece(records.data(), records.size_bytes(), alignof(T), group)) return;
    for (const T& record : records) add_links_in(record);
  }

  // An empty array may lie anywhere, so its link is cleared.
  template <typename T>
  void add_array(LinkSpan<T>& records, RecordGroup group) {
    if (records.empty()) records = {};
    add_array(records.span(), group);
  }

  template <typename T>
  void add_table(Link<NameTable<T>> table) {
    if (table == nullptr) return;
    const std::span slots{table->slots(), table->mask + size_t{1}};
    add(table.get(), RecordGroup::kTables, slots.size_bytes());
    for (const Link<T>& slot : slots) add_links_in(slot);
  }

  // Lists the links of a value that lies outside the metadata, or trails a record.
  template <typename T>
  void add_links_in(const T& value) {
    if constexpr (!std::is_arithmetic_v<T>) {
      static const std::vector<uint32_t> offsets = find_link_offsets<T>();
      for (const uint32_t offset : offsets) links_.push_back(address_of(&value) + offset);
    }
  }

  // Lists a link that no record holds, or an integer that holds a link's bits.
  void add_link_at(const void* word) { links_.push_back(address_of(word)); }

  std::span<const Piece> pieces() const { return pieces_; }
  // The addresses of the link words. Some links are null.
  std::span<const Address> links() const { return links_; }

 private:
  // Initialises a member of any type: a link with the mark, and anything else with zero.
  struct Marker {
    static constexpr uint32_t kMark = 0xFEED'F00D;

    template <typename Member>
      requires(!std::is_aggregate_v<Member>)
    operator Member() const {
      return marked(Member{});
    }

    template <typename T>
    static T marked(T other) {
      return other;
    }
    template <typename T>
    static Link<T> marked(Link<T> /*link*/) {
      return Link<T>::from_bits(kMark);
    }
    template <typename T>
    static LinkSpan<T> marked(LinkSpan<T> /*span*/) {
      return std::span<T>{at_address<T>(kMark), size_t{0}};
    }
  };

#pragma GCC diagnostic push
// Brace elision is how nested members are reached.
#pragma GCC diagnostic ignored "-Wmissing-braces"
  template <typename T, typename... Markers>
  static T with_marked_links() {
    if constexpr (!std::is_aggregate_v<T>) {
      return Marker{};
    } else if constexpr (requires { T{Markers{}..., Marker{}}; }) {
      return with_marked_links<T, Markers..., Marker>();
    } else {
      return T{Markers{}...};
    }
  }
#pragma GCC diagnostic pop

  template <typename T>
  static std::vector<uint32_t> find_link_offsets() {
    const T sample = with_marked_links<T>();
    std::vector<uint32_t> offsets;
    for (uint32_t offset = 0; offset < sizeof sample; offset += sizeof(uint32_t)) {
      if (*at_address<uint32_t>(address_of(&sample) + offset) == Marker::kMark) {
        offsets.push_back(offset);
      }
    }
    return offsets;
  }

  bool add_piece(const void* start, size_t bytes, uint8_t alignment, RecordGroup group) {
    if (start == nullptr || !starts_.insert(window_offset(address_of(start))).second) return false;
    pieces_.push_back({address_of(start), static_cast<uint32_t>(bytes), alignment, group});
    return true;
  }

  std::vector<Piece> pieces_;
  std::vector<Address> links_;
  tsl::robin_set<uint32_t> starts_;
};

// Lists all that the linker's globals lead to, after `prepare_for_snapshot`. Empties the arenas,
// whose chunks the snapshot does not keep.
void list_metadata(Inventory& inventory);

// --- For inventory.cpp, from the files that keep their records to themselves

void list_dispatch_tables(Inventory& inventory, const Class& type);
void list_symbols(Inventory& inventory);
void list_handle_primitives(Inventory& inventory);
void list_boot_loader_link(Inventory& inventory);
void list_java_base_link(Inventory& inventory);

}  // namespace bromo::linker
