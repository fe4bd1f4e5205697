// All that the library's generator reads of a lambda form: two forms of one shape get the same
// class file. The forms' class data differ, but lie at the same places in each form.
#pragma once

#include <optional>
#include <vector>

#include "threads/thread.h"

namespace bromo::cache {

class FormShape {
 public:
  // Where a piece of class data is in the form.
  struct Place {
    uint16_t object;     // Objects are numbered as they first appear.
    uint16_t is_handle;  // The data is the handle that this function resolves to.
  };

  // Reads the shape of the form that an InvokerBytecodeGenerator is about to compile. Makes local
  // handles.
  FormShape(Thread& thread, Handle generator);

  // Returns nullopt if the class file could hold the program's data, or depend on more than the
  // shape.
  std::optional<uint64_t> key() const { return is_known_ ? std::optional{sum_} : std::nullopt; }

  // Returns the places of the class data that the generator has noted, or nullopt if some of it has
  // no place.
  Throws<std::optional<std::vector<Place>>> find_class_data() const;
  // Leaves in the generator the class data that it would have noted.
  Throws<void> set_class_data(std::span<const Place> places) const;

 private:
  template <typename... Numbers>
  void add(Numbers... numbers);
  bool add_identity(Ref object);
  void add_text(Ref string);
  void add_type(Ref type);
  void add_handle(Ref handle);
  void add_function(Ref function);
  void add_argument(Ref argument);
  void add_name(Ref name);
  void add_subtypings();
  std::optional<Place> place_of(Ref value) const;

  Thread& thread_;
  Handle generator_;
  std::vector<Handle> objects_;
  std::vector<const Class*> classes_;
  uint64_t sum_ = 0;
  bool is_known_ = true;
};

}  // namespace bromo::cache
