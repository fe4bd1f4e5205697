// A heap as a graph. The analyses see nothing else, so each serves both VMs and heap dumps.
#pragma once

#include <functional>

#include "heapwalk/objects/object_reader.h"
#include "heapwalk/threads/roots.h"
#include "inspect/analyses/vertex.h"
#include "inspect/io/indexed_vector.h"

namespace bromo::inspect {

// The same for all objects of a class, and small.
enum class TypeId : uint32_t {};

struct GraphRoot {
  Vertex vertex;
  heapwalk::RootKind kind;
};

// It may have vertices that no root leads to.
class ObjectGraph : Immovable {
 public:
  virtual ~ObjectGraph() = default;

  virtual Vertex vertex_limit() const = 0;
  // kSuperRoot if the reference leads to no vertex.
  virtual Vertex vertex_at(Address reference) const = 0;
  virtual Address address_of(Vertex vertex) const = 0;
  virtual TypeId type_of(Vertex vertex) const = 0;
  virtual size_t size_of(Vertex vertex) const = 0;
  virtual bool is_mirror(Vertex vertex) const = 0;

  // The objects that a vertex keeps alive: soft referents, but not weak or phantom ones.
  void for_each_successor(Vertex vertex, FunctionRef<void(Vertex)> visit) const;

  std::string describe(Vertex vertex) const { return objects.describe_object(address_of(vertex)); }
  // How `from` holds `to`: "table", "[12]", "static cache", or what kind of root `to` is. Empty if
  // `from` does not refer to `to` itself.
  std::string describe_edge(Vertex from, Vertex to) const;

  heapwalk::ObjectReader& objects;
  std::vector<GraphRoot> roots;  // By kind.

 protected:
  explicit ObjectGraph(heapwalk::ObjectReader& reader) : objects{reader} {}

  virtual void for_each_reference(Vertex object, FunctionRef<void(Vertex)> visit) const = 0;
  // `index` is a place in `roots`.
  virtual std::string describe_root(size_t index) const = 0;
};

// `place` is a frame, for a root in one.
std::string describe_thread_root(heapwalk::RootKind kind, std::string_view thread,
                                 std::string_view place);
inline constexpr char kClassRoot[] = "never unloaded";

// A test that depends only on an object's class, and so runs once for each class.
class TypeFilter {
 public:
  using Test = std::function<bool(Address object)>;

  TypeFilter(const ObjectGraph& graph, Test test) : graph_{graph}, test_{std::move(test)} {}
  // Instances of the boot loader's class of that name, which has slashes.
  TypeFilter(const ObjectGraph& graph, const char* class_name);

  bool accepts(Vertex vertex);

 private:
  const ObjectGraph& graph_;
  Test test_;
  IndexedVector<TypeId, std::optional<bool>> verdicts_;
};

}  // namespace bromo::inspect
