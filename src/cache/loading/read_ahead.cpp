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

using ParsedClasses = std::vector<std::unique_ptr<ParsedClass>>;

// The class files around the program's position in the load order.
class Window {
 public:
  explicit Window(LoadOrder order) : order_{std::move(order)}, slots_(order_.sources.size()) {
    indices_.reserve(2 * slots_.size());
    for (uint32_t index = 0; index < slots_.size(); ++index) {
      const ClassSource& source = order_.sources[index];
      slots_[index].is_wanted = source.offset != ClassSource::kUnlocated &&
                                indices_.try_emplace(source.digest, index).second;
    }
  }

  const LoadOrder& order() const { return order_; }
  size_t reached_count() const { return reached_count_; }
  size_t asked_count() const { return asked_count_; }
  size_t hit_count() const { return hit_count_; }

  // The program has come to the source or the class file with that digest.
  const ParsedClass* reach(uint64_t digest) {
    const Slot* slot = reach_slot(digest);
    return slot == nullptr ? nullptr : slot->parsed.get();
  }

  std::unique_ptr<ParsedClass> take(uint64_t digest) {
    ++asked_count_;
    Slot* slot = reach_slot(digest);
    return slot == nullptr ? nullptr : release(*slot);
  }

  std::optional<uint32_t> next_wanted() const {
    size_t bytes = 0;
    for (uint32_t index = position_; index < slots_.size() && bytes < kLeadBytes; ++index) {
      if (slots_[index].is_wanted) return index;
      bytes += order_.sources[index].estimated_file_bytes();
    }
    return std::nullopt;
  }

  void put(uint32_t index, std::unique_ptr<ParsedClass> parsed) {
    Slot& slot = slots_[index];
    if (!std::exchange(slot.is_wanted, false) || parsed == nullptr)
      return discard(std::move(parsed));
    indices_.insert_or_assign(parsed->file_digest, index);
    waiting_bytes_ += parsed->bytes.size();
    slot.parsed = std::move(parsed);
    arrivals_.push_back(index);
    for (; waiting_bytes_ > kMaxWaitingBytes; arrivals_.pop_front()) {
      discard(release(slots_[arrivals_.front()]));
    }
  }

  // The reader frees the files, outside the lock. Another thread would wait for malloc's.
  void discard(std::unique_ptr<ParsedClass> parsed) {
    if (parsed != nullptr) discarded_.push_back(std::move(parsed));
  }
  void take_discarded(ParsedClasses& empty) { std::swap(discarded_, empty); }

 private:
  struct Slot {
    std::unique_ptr<ParsedClass> parsed;
    bool is_wanted = false;  // The reader has yet to prepare the file.
    bool is_reached = false;
  };

  Slot* reach_slot(uint64_t digest) {
    const auto found = indices_.find(digest);
    if (found == indices_.end()) return nullptr;
    Slot& slot = slots_[found->second];
    if (std::exchange(slot.is_reached, true)) return &slot;
    slot.is_wanted = false;
    position_ = found->second;
    ++reached_count_;
    hit_count_ += slot.parsed != nullptr ? 1 : 0;
    return &slot;
  }

  std::unique_ptr<ParsedClass> release(Slot& slot) {
    if (slot.parsed != nullptr) waiting_bytes_ -= slot.parsed->bytes.size();
    return std::move(slot.parsed);
  }

  const LoadOrder order_;
  std::vector<Slot> slots_;
  // By the source's digest, and by that of a prepared file.
  tsl::robin_map<uint64_t, uint32_t> indices_;
  std::deque<uint32_t> arrivals_;
  ParsedClasses discarded_;
  uint32_t position_ = 0;  // Of the file that was reached last.
  size_t waiting_bytes_ = 0;
  size_t reached_count_ = 0;
  size_t asked_count_ = 0;
  size_t hit_count_ = 0;
};

constinit Mutex window_mutex;
Window* window = nullptr;  // Only the reader changes this pointer.

// The reader closes the jar whenever it pauses, so the program never misses a file descriptor for
// long.
struct OpenJar {
  const char* path;
  InputFile file;
};
OpenJar* open_jar = nullptr;

void close_jar() { delete std::exchange(open_jar, nullptr); }

bool read_from_jar(const char* path, const ClassSource& source, std::vector<uint8_t>& bytes) {
  std::vector<std::byte> packed(source.bytes);
  if (open_jar == nullptr || open_jar->path != path) {
    close_jar();
    open_jar = new OpenJar{path, InputFile{path}};
  }
  if (!open_jar->file.read(source.offset, packed) || digest(packed) != source.digest) {
    note_moved_source();
    return false;
  }
  for (const size_t room : {2 * source.estimated_file_bytes(), ClassSource::kMaxBytes}) {
    const auto file = std::make_unique_for_overwrite<uint8_t[]>(room);
    if (const auto size =
            inflate_whole(packed, std::as_writable_bytes(std::span{file.get(), room}))) {
      bytes.assign(file.get(), file.get() + *size);
      return *size <= ClassSource::kMaxBytes;
    }
  }
  return false;
}

bool read_from_image(std::string_view place, std::vector<uint8_t>& bytes) {
  const std::string module{place.substr(0, place.find('/'))};
  const std::string file = std::string{place.substr(module.size() + 1)} + ".class";
  const auto allocate = [&](size_t size) {
    bytes.resize(size);
    return std::span{bytes};
  };
  if (!linker::read_from_image(module.c_str(), file, allocate)) return false;
  linker::note_copied_from_image(bytes.size());
  return true;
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
  parsed->file_digest = digest(std::as_bytes(std::span{parsed->bytes}));
  const bool was_checked = is_well_formed(parsed->file_digest);
  parsed->is_format_checked = was_checked || source.is_in_jar();
  const classfile::ParseOptions parse_options{.trusted = was_checked || !source.is_in_jar(),
                                              .enable_preview = options().enable_preview};
  if (classfile::parse(parsed->bytes, parse_options, parsed->file)) return nullptr;
  return parsed->texts.intern(parsed->file.pool()) ? std::move(parsed) : nullptr;
}

std::unique_ptr<ParsedClass> take_parsed(uint64_t digest) {
  const MutexLock lock{window_mutex};
  return window == nullptr ? nullptr : window->take(digest);
}

void give_back(std::unique_ptr<ParsedClass> parsed) {
  const MutexLock lock{window_mutex};
  if (window != nullptr) window->discard(std::move(parsed));
}

uint64_t digest_of_place(std::string_view module, std::string_view name) {
  return digest(name, digest(module));
}

std::unique_ptr<ParsedClass> take_from_image(std::string_view module, std::string_view name) {
  return take_parsed(digest_of_place(module, name));
}

void note_image_class(std::string_view module, std::string_view name, size_t bytes) {
  note_class_source(
      {.digest = digest_of_place(module, name), .bytes = static_cast<uint32_t>(bytes)},
      std::string{module}.append("/").append(name));
}

void replace_window(Window* replacement) {
  std::unique_ptr<Window> old;
  const MutexLock lock{window_mutex};
  old.reset(std::exchange(window, replacement));
}

}  // namespace

void connect_read_ahead() {
  if (store != nullptr)
    linker::read_ahead_hooks = {take_parsed, take_from_image, give_back, note_image_class};
}

void begin_read_ahead(Thread& thread) { replace_window(new Window{read_old_load_order(thread)}); }

ReadAheadStep read_ahead(Thread& thread) {
  [[clang::no_destroy]] static ParsedClasses discarded;
  std::optional<uint32_t> index;
  ReadAheadStep step;
  {
    const MutexLock lock{window_mutex};
    index = window->next_wanted();
    step = {index.has_value(), window->reached_count(), window->asked_count()};
    window->take_discarded(discarded);
  }
  discarded.clear();
  if (!index) {
    close_jar();
    return step;
  }
  const ClassSource& source = window->order().sources[*index];
  std::unique_ptr<ParsedClass> parsed = prepare(thread, window->order().place_of(source), source);
  const MutexLock lock{window_mutex};
  window->put(*index, std::move(parsed));
  return step;
}

void end_read_ahead() {
  {
    const MutexLock lock{window_mutex};
    log(LogTag::kCache, "Stopped reading ahead: {} of {} classes were ready", window->hit_count(),
        window->reached_count());
  }
  close_jar();
  replace_window(nullptr);
}

std::optional<size_t> announce_entry(uint64_t packed_digest) {
  return copy_inflated(packed_digest, {});
}

std::optional<size_t> copy_inflated(uint64_t packed_digest, std::span<std::byte> into) {
  const MutexLock lock{window_mutex};
  const ParsedClass* parsed = window == nullptr ? nullptr : window->reach(packed_digest);
  if (parsed == nullptr) return std::nullopt;
  if (parsed->bytes.size() == into.size())
    std::memcpy(into.data(), parsed->bytes.data(), into.size());
  return parsed->bytes.size();
}

}  // namespace bromo::cache
