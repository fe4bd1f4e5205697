#include "cache/loading/read_ahead.h"

#include <tsl/robin_map.h>

#include <cstring>
#include <deque>

#include "base/log/log.h"
#include "base/options/options.h"
#include "cache/application/store.h"
#include "cache/application/verified_classes.h"
#include "cache/loading/load_order.h"
#include "classfile/format/parser.h"
#include "linker/loaders/runtime_image.h"
#include "linker/tables/parsed_class.h"

namespace bromo::cache {
namespace {

using linker::ParsedClass;

// How far the reader runs ahead of the program.
constexpr size_t kLeadBytes = ClassSource::kMaxBytes;
// Beyond this much, the files that have waited longest are dropped. The lead alone never reaches
// it.
constexpr size_t kMaxWaitingBytes = 3 * kLeadBytes;

// The class files around the program's position in the load order.
class Window {
 public:
  explicit Window(LoadOrder order) : order_{std::move(order)}, slots_(order_.sources.size()) {
    indices_.reserve(2 * slots_.size());
    for (uint32_t index = 0; index < slots_.size(); ++index) {
      const ClassSource& source = order_.sources[index];
      slots_[index].is_done = !indices_.try_emplace(source.file_digest, index).second;
      if (source.is_in_jar()) indices_.try_emplace(source.packed_digest, index);
    }
  }

  const LoadOrder& order() const { return order_; }
  size_t taken_count() const { return taken_count_; }
  size_t hit_count() const { return hit_count_; }

  std::unique_ptr<ParsedClass> take(uint64_t file_digest) {
    const auto found = indices_.find(file_digest);
    if (found == indices_.end()) return nullptr;
    Slot& slot = slots_[found->second];
    if (std::exchange(slot.is_done, true)) return nullptr;
    position_ = found->second;
    ++taken_count_;
    hit_count_ += slot.parsed != nullptr ? 1 : 0;
    return release(slot);
  }

  std::optional<uint64_t> copy_inflated(uint64_t packed_digest, std::span<std::byte> into) {
    const auto found = indices_.find(packed_digest);
    if (found == indices_.end()) return std::nullopt;
    const ParsedClass* parsed = slots_[found->second].parsed.get();
    if (parsed == nullptr || parsed->bytes.size() != into.size()) return std::nullopt;
    std::memcpy(into.data(), parsed->bytes.data(), into.size());
    return order_.sources[found->second].file_digest;
  }

  std::optional<uint32_t> next_wanted() const {
    size_t bytes = 0;
    for (uint32_t index = position_; index < slots_.size() && bytes < kLeadBytes; ++index) {
      const Slot& slot = slots_[index];
      if (!slot.is_done && !slot.is_unreadable && slot.parsed == nullptr) return index;
      bytes += order_.sources[index].bytes;
    }
    return std::nullopt;
  }

  // Returns the files that are no longer wanted, for the caller to free outside the lock.
  std::vector<std::unique_ptr<ParsedClass>> put(uint32_t index,
                                                std::unique_ptr<ParsedClass> parsed) {
    std::vector<std::unique_ptr<ParsedClass>> dropped;
    Slot& slot = slots_[index];
    slot.is_unreadable = parsed == nullptr;
    if (slot.is_unreadable) return dropped;
    waiting_bytes_ += parsed->bytes.size();
    slot.parsed = std::move(parsed);
    arrivals_.push_back(index);
    if (slot.is_done) dropped.push_back(release(slot));
    for (; waiting_bytes_ > kMaxWaitingBytes; arrivals_.pop_front()) {
      dropped.push_back(release(slots_[arrivals_.front()]));
    }
    return dropped;
  }

 private:
  struct Slot {
    std::unique_ptr<ParsedClass> parsed;
    bool is_done = false;  // A loader has asked for the file, or it repeats an earlier one.
    bool is_unreadable = false;
  };

  std::unique_ptr<ParsedClass> release(Slot& slot) {
    if (slot.parsed != nullptr) waiting_bytes_ -= slot.parsed->bytes.size();
    return std::move(slot.parsed);
  }

  const LoadOrder order_;
  std::vector<Slot> slots_;
  tsl::robin_map<uint64_t, uint32_t> indices_;  // By the file's digest, and by the packed one.
  std::deque<uint32_t> arrivals_;
  uint32_t position_ = 0;  // Of the file that was taken last.
  size_t waiting_bytes_ = 0;
  size_t taken_count_ = 0;
  size_t hit_count_ = 0;
};

constinit Mutex window_mutex;
Window* window = nullptr;  // Only the reader changes this pointer.

// The jar is open only for the moment, so that the program never misses a file descriptor for long.
bool read_from_jar(const char* path, const ClassSource& source, std::vector<uint8_t>& bytes) {
  std::vector<std::byte> packed(source.packed_bytes);
  bytes.resize(source.bytes);
  return InputFile{path}.read(source.packed_offset, packed) &&
         digest(packed) == source.packed_digest &&
         inflate_whole(packed, std::as_writable_bytes(std::span{bytes}));
}

bool read_from_image(std::string_view place, std::vector<uint8_t>& bytes) {
  const std::string module{place.substr(0, place.find('/'))};
  const std::string file = std::string{place.substr(module.size() + 1)} + ".class";
  const auto allocate = [&](size_t size) {
    bytes.resize(size);
    return std::span{bytes};
  };
  return linker::read_from_image(module.c_str(), file, allocate).has_value();
}

// Returns null if the file is no longer the recorded one, or is malformed.
std::unique_ptr<ParsedClass> prepare(Thread& thread, const char* place, const ClassSource& source) {
  auto parsed = std::make_unique<ParsedClass>();
  if (source.is_in_jar()) {
    const BlockedScope blocked{thread};
    if (!read_from_jar(place, source, parsed->bytes)) return nullptr;
  } else if (!read_from_image(place, parsed->bytes)) {
    return nullptr;
  }
  if (digest(std::as_bytes(std::span{parsed->bytes})) != source.file_digest) return nullptr;
  const bool was_checked = is_well_formed(source.file_digest);
  parsed->is_format_checked = was_checked || source.is_in_jar();
  const classfile::ParseOptions parse_options{.trusted = was_checked || !source.is_in_jar(),
                                              .enable_preview = options().enable_preview};
  if (classfile::parse(parsed->bytes, parse_options, parsed->file)) return nullptr;
  return parsed->texts.intern(parsed->file.pool()) ? std::move(parsed) : nullptr;
}

std::unique_ptr<ParsedClass> take_parsed(uint64_t file_digest) {
  const MutexLock lock{window_mutex};
  return window == nullptr ? nullptr : window->take(file_digest);
}

void note_image_class(std::string_view module, std::string_view name, uint64_t file_digest,
                      size_t bytes) {
  note_class_source({.file_digest = file_digest, .bytes = static_cast<uint32_t>(bytes)},
                    std::string{module}.append("/").append(name));
}

void replace_window(Window* replacement) {
  std::unique_ptr<Window> old;
  const MutexLock lock{window_mutex};
  old.reset(std::exchange(window, replacement));
}

}  // namespace

void connect_read_ahead() {
  if (store != nullptr) linker::read_ahead_hooks = {take_parsed, note_image_class};
}

bool begin_read_ahead(Thread& thread) {
  LoadOrder order = read_old_load_order(thread);
  if (order.sources.empty()) return false;
  replace_window(new Window{std::move(order)});
  return true;
}

ReadAheadStep read_ahead(Thread& thread) {
  std::optional<uint32_t> index;
  {
    const MutexLock lock{window_mutex};
    index = window->next_wanted();
    if (!index) return {false, window->taken_count()};
  }
  const ClassSource& source = window->order().sources[*index];
  std::unique_ptr<ParsedClass> parsed = prepare(thread, window->order().place_of(source), source);
  std::vector<std::unique_ptr<ParsedClass>> dropped;
  const MutexLock lock{window_mutex};
  dropped = window->put(*index, std::move(parsed));
  return {true, window->taken_count()};
}

void end_read_ahead() {
  {
    const MutexLock lock{window_mutex};
    log(LogTag::kCache, "Stopped reading ahead: {} of {} classes were ready", window->hit_count(),
        window->taken_count());
  }
  replace_window(nullptr);
}

std::optional<uint64_t> copy_inflated(uint64_t packed_digest, std::span<std::byte> into) {
  const MutexLock lock{window_mutex};
  return window == nullptr ? std::nullopt : window->copy_inflated(packed_digest, into);
}

}  // namespace bromo::cache
