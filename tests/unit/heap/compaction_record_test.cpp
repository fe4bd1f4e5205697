// A child process compacts its heap, one instruction at a time. At each, this process copies that
// heap over its own and finishes the compaction there, as the inspector does.
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <csignal>
#include <map>
#include <set>

#include "heap/compaction/compaction.h"
#include "heap/space/regions.h"
#include "heapwalk/objects/finished_compaction.h"
#include "layout/shapes/object_shape.h"
#include "unit/heap/test_heap.h"

namespace bromo::heap {
namespace {

// The test changes nothing in a region beyond this.
constexpr size_t kChangingBytes = 16 * kKiB;

class Child final : public heapwalk::Memory {
 public:
  explicit Child(FunctionRef<void()> work) : id_{fork()} {
    if (id_ == 0) {
      ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
      std::raise(SIGSTOP);
      work();
      std::raise(SIGSTOP);
      _exit(0);
    }
    BROMO_CHECK(next_signal() == SIGSTOP);
  }
  ~Child() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  // False once the work is done.
  bool step() {
    BROMO_CHECK(ptrace(PTRACE_SINGLESTEP, id_, nullptr, nullptr) == 0);
    return next_signal() == SIGTRAP;
  }

  bool read(Address from, void* to, size_t bytes) override {
    const iovec local{to, bytes};
    const iovec remote{at_address<void>(from), bytes};
    if (process_vm_readv(id_, &local, 1, &remote, 1, 0) != static_cast<ssize_t>(bytes))
      return false;
    if (finished != nullptr) finished->amend(from, {static_cast<std::byte*>(to), bytes});
    return true;
  }
  bool fetch(RegionIndex region) override {
    return read(start_of(region), at_address<void>(start_of(region)), kChangingBytes);
  }
  bool attempt(FunctionRef<void()> action) override {
    action();
    return true;
  }

  const heapwalk::FinishedCompaction* finished = nullptr;

 private:
  int next_signal() const {
    int status = 0;
    BROMO_CHECK(waitpid(id_, &status, 0) == id_ && WIFSTOPPED(status));
    return WSTOPSIG(status);
  }

  int id_;
};

template <typename T>
void append(std::string& image, const T& value) {
  image.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// All that a reader of the heap can see: regions, objects with their hashes, and roots.
std::string image_of(Child& child, const HeapRecord& heap, std::span<const Handle> roots,
                     const Class& mirrored) {
  std::string image;
  for (RegionIndex region = kFirstRegion; region < regions.used_limit(); ++region) {
    const size_t index = region - kFirstRegion;
    const RegionKind kind = child.read_value(heap.kinds + index).value_or(RegionKind::kFree);
    append(image, kind);
    if (kind == RegionKind::kFree) continue;
    append(image, child.read_value(heap.regions + index).value_or(Region{}).top);
    uint64_t starts[HeapBitmap::bytes_for(kChangingBytes) / sizeof(uint64_t)];
    child.read(address_of(heap.object_starts) + index * HeapBitmap::bytes_for(kRegionBytes), starts,
               sizeof starts);
    const Address start = start_of(region);
    HeapBitmap{address_of(starts), start}.for_each(start, start + kChangingBytes, [&](Ref object) {
      const size_t end = payload_end(object, class_of(object));
      append(image, object);
      image.append(&object.field<char>(0), std::min(end, kChangingBytes));
      if (object.header().hash_state() == HashState::kStored) {
        append(image, object.field<int32_t>(hash_offset(end)));
      }
    });
  }
  for (const Handle root : roots) append(image, child.read_value(root.slot()).value_or(Ref{}));
  append(image, mirrored.mirror);
  return image;
}

TEST(CompactionRecord, LetsACopyFromAnyInstructionBeFinished) {
  TestHeap heap;
  const HandleScope scope{*heap.thread};
  const Class& dead_class = heap.define_unloadable(kId);
  Class& moved_class = heap.define_unloadable(kId);
  const Handle dead_mirror = heap.thread->handle(dead_class.mirror);
  std::vector<Handle> roots{heap.thread->handle(moved_class.mirror)};
  const Handle dead_node = heap.make_node(0);
  // After so little garbage this overwrites itself, in two pieces.
  const Handle bytes = roots.emplace_back(heap.make_array(*heap.bytes, 4200));
  for (uint32_t i = 0; i < 4200; ++i) store<uint8_t>(bytes, kArrayElementsOffset + i, i % 251);
  const Handle dead_array = heap.make_array(*heap.longs, 20);
  for (int32_t id = 1; id <= 3; ++id) roots.push_back(heap.make_node(id, roots.back(), roots[0]));
  roots.push_back(heap.make_reference(*heap.weak, roots.back()));
  const Handle large = roots.emplace_back(heap.make_array(*heap.bytes, kLargeObjectBytes));
  heap.pack();
  for (const Handle hashed : {roots[0], bytes, roots[3], large}) identity_hash(hashed.peek());
  store_reference(roots[0], kStaticReference, roots[4]);
  for (const Handle dead : {dead_mirror, dead_node, dead_array}) {
    regions.object_starts.remove(dead.peek());
    drop(dead);
  }
  // Marking would have left this.
  regions.for_each_used([](RegionIndex region) { regions[region].live_bytes = 1; });

  const Ref old_mirror = moved_class.mirror;
  Child child{[] { compact_heap(Compaction::kPacked); }};
  const auto read_heap_record = [&] {
    child.read(address_of(&moved_class.mirror), &moved_class.mirror, sizeof(Ref));
    return child.read_value(&vm_descriptor().heap).value_or(HeapRecord{});
  };
  std::map<std::string, int> images;
  std::set<std::string> stages;
  while (child.step()) {
    const HeapRecord record = read_heap_record();
    if (record.compaction == nullptr) continue;
    heapwalk::Caveats caveats;
    const heapwalk::FinishedCompaction finished{child, record, caveats};
    stages.insert(caveats.begin(), caveats.end());
    child.finished = &finished;
    ++images[image_of(child, record, roots, moved_class)];
    child.finished = nullptr;
  }

  const HeapRecord record = read_heap_record();
  for (RegionIndex region = kFirstRegion; region < regions.used_limit(); ++region) {
    child.fetch(region);
  }
  EXPECT_NE(moved_class.mirror, old_mirror);
  EXPECT_EQ(stages.size(), 3U);
  EXPECT_EQ(images.size(), 1U);
  EXPECT_GT(images[image_of(child, record, roots, moved_class)], 1000);
}

}  // namespace
}  // namespace bromo::heap
