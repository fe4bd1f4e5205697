// Finds a method's intrinsic, once.
#include "codegen/intrinsics/intrinsics.h"
#include "optimizer/builder/intrinsics/invocation.h"

namespace bromo::optimizer {
namespace {

// The values of Method::intrinsic. From kFirst on they index `all_intrinsics`.
enum : uint16_t { kUnknown, kNone, kLeaf, kFirst };

const std::vector<Intrinsic>& all_intrinsics() {
  static const auto* const all = [] {
    auto* list = new std::vector<Intrinsic>;
    for (const auto table : {array_intrinsics(), class_intrinsics(), number_intrinsics(),
                             object_intrinsics(), unsafe_intrinsics()}) {
      list->insert(list->end(), table.begin(), table.end());
    }
    return list;
  }();
  return *all;
}

bool matches(const Intrinsic& intrinsic, const Method& method) {
  if (intrinsic.holder != method.holder->name->text()) return false;
  const std::string_view name = method.name->text();
  const bool has_name = intrinsic.name.ends_with('*')
                            ? name.starts_with(intrinsic.name.substr(0, intrinsic.name.size() - 1))
                            : name == intrinsic.name;
  return has_name && method.descriptor->text().starts_with(intrinsic.descriptor);
}

uint16_t look_up(const Method& method) {
  if (!method.holder->is_privileged) return kNone;
  if (codegen::find_intrinsic(method) != nullptr) return kLeaf;
  const std::vector<Intrinsic>& all = all_intrinsics();
  const auto found =
      std::ranges::find_if(all, [&](const Intrinsic& each) { return matches(each, method); });
  return found == all.end() ? uint16_t{kNone}
                            : static_cast<uint16_t>(kFirst + (found - all.begin()));
}

}  // namespace

bool has_intrinsic(Method& method) {
  // A tool has to see the method itself run, or has changed what it does.
  if (method.probes != nullptr || method.original().is_obsolete) return false;
  if (load_relaxed(method.intrinsic) == kUnknown) store_relaxed(method.intrinsic, look_up(method));
  return load_relaxed(method.intrinsic) != kNone;
}

std::optional<Node*> emit_intrinsic(Parser& parser, Method& method, Arguments arguments) {
  if (load_relaxed(method.intrinsic) == kLeaf) return call_leaf_method({parser, method, arguments});
  if (parser.has_deoptimized(DeoptReason::kIntrinsic)) return kDeclined;
  return all_intrinsics()[load_relaxed(method.intrinsic) - kFirst].emit(
      {parser, method, arguments});
}

}  // namespace bromo::optimizer
