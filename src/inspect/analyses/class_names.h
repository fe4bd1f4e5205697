// The names of classes, as a heap has them and as people type them.
#pragma once

#include <span>
#include <string>

namespace bromo::inspect {

// From the internal form to that of Class.getName: "a/B$$Lambda+0x01" gives "a.B$$Lambda/0x01".
std::string external_name(std::string_view internal_name);
// From the form of Class.getName: "[La.B;" gives "a.B[]". Any other text stays as it is.
std::string source_name(std::string_view external_name);
// Without the address that ends the name of a hidden class, and differs from run to run.
std::string stable_name(std::string source_name);

// `typed` may lack the package, and may name an array in either notation.
bool is_called(std::string_view source_name, std::string_view typed);
// " Did you mean Shop$Quote?", or nothing.
std::string suggest_classes(std::string_view typed, std::span<const std::string> source_names);

}  // namespace bromo::inspect
