#pragma once

#include <type_traits>
#include <utility>

namespace bromo {

template <typename Signature>
class FunctionRef;

// A borrowed callable: a parameter type for callbacks that do not outlive the call.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
    requires(!std::is_same_v<Callable, FunctionRef> && std::is_object_v<Callable> &&
             std::is_invocable_v<const Callable&, Args...>)
  FunctionRef(const Callable& callable)
      : callable_{&callable}, invoke_{[](const void* target, Args... args) -> Result {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(args)...);
        }} {}

  Result operator()(Args... args) const { return invoke_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Args...);
};

}  // namespace bromo
