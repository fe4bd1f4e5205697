#include "inspect/analyses/suspects.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "inspect/analyses/thread_locals.h"
#include "inspect/io/size_text.h"

namespace bromo::inspect {
namespace {

constexpr double kSuspectPercent = 10;
constexpr double kMostPercent = 80;

// Where the memory piles up: the last single object on the way that still retains most of it.
const RetainedNode& find_holder(const RetainedNode& node) {
  if (node.children.empty()) return node;
  const RetainedNode& largest = node.children.front();
  const bool holds_most = percent_of(largest.retained_bytes, node.retained_bytes) >= kMostPercent;
  return holds_most && largest.objects == 1 ? find_holder(largest) : node;
}

std::string describe_contents(std::span<const RetainedNode> nodes) {
  constexpr int kLevels = 3;
  std::string text;
  for (int level = 0; level < kLevels && !nodes.empty(); ++level, nodes = nodes[0].children) {
    const RetainedNode& node = nodes[0];
    text += format("{} {}{} ({})", level == 0 ? "Largest part:" : " ->",
                   node.held_by.empty() ? "" : node.held_by + ": ", node.description,
                   size_text(node.retained_bytes));
  }
  return text;
}

// "Shop.CACHE" for a static field.
std::string name_place(std::span<const PathStep> path) {
  if (path.size() < 2) return format("@{:#x}", path.back().address);
  std::string_view field = path.back().via;
  std::string_view holder = path[path.size() - 2].description;
  return consume(field, "static ") && consume(holder, "class ")
             ? format("{}.{}", holder, field)
             : format("in {} of {}", field, holder);
}

class SuspectSearch {
 public:
  explicit SuspectSearch(const DominatorTree& tree)
      : tree_{tree}, graph_{tree.graph}, paths_{tree.graph} {}

  Suspects run(const RetainedNode& heap) {
    for (const ThreadLocalUse& use : find_thread_locals(tree_)) {
      if (use.threads > 1 && is_large(use.retained_bytes)) add_thread_local(use);
    }
    for (const RetainedNode& top : heap.children) {
      if (is_large(top.retained_bytes)) add_retainer(find_holder(top));
    }
    add_direct_buffers();
    std::ranges::sort(found_, std::greater{}, &Suspect::bytes);
    return {std::move(found_)};
  }

 private:
  bool is_large(size_t bytes) const {
    return percent_of(bytes, tree_.heap_bytes()) >= kSuspectPercent;
  }

  std::string share_text(size_t bytes) const {
    return format("{}, {:.1f}% of the heap", size_text(bytes),
                  percent_of(bytes, tree_.heap_bytes()));
  }

  void add_thread_local(const ThreadLocalUse& use) {
    entries_.insert(use.entries.begin(), use.entries.end());
    const Position largest = *std::ranges::max_element(
        use.entries, {}, [&](Position entry) { return tree_.retained_bytes(entry); });
    const Address value =
        graph_.objects.object_field(graph_.address_of(tree_.vertex(largest)), "value");
    const std::string subject =
        use.key != kSuperRoot ? format("The ThreadLocal {} retains", name_place(paths_.to(use.key)))
                              : format("{:L} ThreadLocals with a {} retain", use.entries.size(),
                                       graph_.objects.type_name(value));
    found_.push_back(
        {"thread local",
         format("{} {}, in {:L} threads", subject, share_text(use.retained_bytes), use.threads),
         describe_contents(fold_children(tree_, use.entries, kSuspectLimits)), use.retained_bytes,
         paths_.to(graph_.vertex_at(value))});
  }

  // Whether the object is part of a thread-local suspect, or is mostly made of one.
  bool is_explained(Position object) const {
    for (Position above = object; above != kTop; above = tree_.parent(above)) {
      if (entries_.contains(above)) return true;
    }
    // An entry lies in a table, in a map, in a thread.
    constexpr int kStepsToThread = 3;
    size_t bytes = 0;
    for (const Position entry : entries_) {
      Position above = entry;
      for (int step = 0; step < kStepsToThread && above != object; ++step)
        above = tree_.parent(above);
      if (above == object) bytes += tree_.retained_bytes(entry);
    }
    return percent_of(bytes, tree_.retained_bytes(object)) >= kMostPercent;
  }

  void add_retainer(const RetainedNode& holder) {
    if (is_explained(tree_.position_at(holder.address))) return;
    found_.push_back(
        {"retainer", format("{} retains {}", holder.description, share_text(holder.retained_bytes)),
         describe_contents(holder.children), holder.retained_bytes,
         paths_.to(graph_.vertex_at(holder.address))});
  }

  // A slice or a duplicate refers to the buffer that has the memory. That of a mapped file or of a
  // MemorySegment is not the buffer's.
  size_t native_bytes_of(Address buffer) const {
    for (const char* owner : {"att", "fd", "segment"}) {
      if (graph_.objects.primitive_field(buffer, owner) != 0) return 0;
    }
    return graph_.objects.primitive_field(buffer, "capacity");
  }

  // The JDK's modules file is mapped by native code, so only its reader tells it from allocated
  // memory.
  std::unordered_set<uint64_t> find_mapped_images() const {
    TypeFilter readers{graph_, "jdk/internal/jimage/BasicImageReader"};
    std::unordered_set<uint64_t> blocks;
    tree_.for_each_object([&](Position object) {
      if (!readers.accepts(tree_.vertex(object))) return;
      const Address map =
          graph_.objects.object_field(graph_.address_of(tree_.vertex(object)), "memoryMap");
      blocks.insert(graph_.objects.primitive_field(map, "address"));
    });
    return blocks;
  }

  void add_direct_buffers() {
    TypeFilter buffers{graph_, "java/nio/DirectByteBuffer"};
    // Native code may wrap a block several times.
    std::unordered_set<uint64_t> blocks = find_mapped_images();
    size_t native_bytes = 0;
    const auto weigh = [&](Vertex vertex) -> size_t {
      if (!buffers.accepts(vertex)) return 0;
      const Address buffer = graph_.address_of(vertex);
      const size_t bytes = native_bytes_of(buffer);
      if (bytes == 0 || !blocks.insert(graph_.objects.primitive_field(buffer, "address")).second)
        return 0;
      native_bytes += bytes;
      return bytes;
    };
    for (Path& way : paths_.to_objects(weigh, static_cast<size_t>(100 / kSuspectPercent)).paths) {
      if (percent_of(way.weight, tree_.heap_bytes() + native_bytes) < kSuspectPercent) break;
      const std::string subject = way.objects == 1
                                      ? "A direct buffer holds"
                                      : format("{:L} direct buffers hold", way.objects);
      found_.push_back({"direct buffers",
                        format("{} {} of native memory", subject, size_text(way.weight)),
                        format("All reachable direct buffers hold {}, and the heap has {}.",
                               size_text(native_bytes), size_text(tree_.heap_bytes())),
                        way.weight, std::move(way.steps)});
    }
  }

  const DominatorTree& tree_;
  const ObjectGraph& graph_;
  ShortestPaths paths_;
  std::unordered_set<Position> entries_;  // Of the thread-local suspects.
  std::vector<Suspect> found_;
};

}  // namespace

Suspects find_suspects(const DominatorTree& tree, const RetainedNode& heap) {
  return SuspectSearch{tree}.run(heap);
}

}  // namespace bromo::inspect
