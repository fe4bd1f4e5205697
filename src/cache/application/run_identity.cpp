#include "cache/application/run_identity.h"

#include <algorithm>

#include "base/digest.h"
#include "base/options/options.h"
#include "cache/platform_id.h"
#include "layout/code/code.h"
#include "target/target_description.h"

namespace bromo::cache {
namespace {

// Every option matters to the cache, except these. The first few reach code only through values
// that the optimizer observes.
constexpr std::string_view kIrrelevantOptions[] = {"-D",
                                                   "-ea",
                                                   "-da",
                                                   "-enableassertions",
                                                   "-disableassertions",
                                                   "-agentlib:jdwp",
                                                   "-Xrunjdwp",
                                                   "-Xshare",
                                                   "-Xlog",
                                                   "-verbose",
                                                   "-XX:AppCache",
                                                   "-XX:+AppCache",
                                                   "-XX:-AppCache",
                                                   "-XX:HeapDumpPath",
                                                   "-XX:ErrorFile"};

bool is_among(std::span<const std::string_view> prefixes, std::string_view option) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view each) { return option.starts_with(each); });
}

uint64_t digest_options() {
  // These settings may have come from a file or an agent.
  uint64_t sum = digest(options().compile_commands, options().keep_named_locals ? 1 : 0);
  sum = digest_numbers(sum, options().object_alignment);
  for (const std::string& option : options().vm_arguments) {
    if (!is_among(kIrrelevantOptions, option)) sum = digest(option, sum);
  }
  return sum;
}

uint64_t digest_stub_places() {
  uint64_t sum = 0;
  for (size_t offset = 0; offset < committed_bytes(Space::kCode);
       offset += 1 << kCodeGranuleShift) {
    const Code* stub = code_at(address_space.code_space + offset);
    if (address_of(stub) == address_space.code_space + offset) {
      sum = digest_numbers(sum, offset, stub->instructions.size());
    }
  }
  return sum;
}

std::string_view property(std::string_view name) {
  std::string_view value;
  for (const auto& [key, given] : options().properties) {
    if (key == name) value = given;
  }
  return value;
}

// Returns the program without its arguments, which may be secret and mostly differ. A jar's path
// may have spaces.
std::string_view main_program() {
  const std::string_view command = property("sun.java.command");
  const std::string_view class_path = property("java.class.path");
  if (class_path.ends_with(".jar") && command.starts_with(class_path)) return class_path;
  return command.substr(0, command.find(' '));
}

}  // namespace

const StubLayout& stub_layout() {
  static const StubLayout layout{committed_bytes(Space::kCode), digest_stub_places()};
  return layout;
}

RunIdentity RunIdentity::of_this_run() {
  const uint64_t key = digest_numbers(platform_id(), digest_options());
  const uint64_t code_key = digest_numbers(processor_features(), window_base, stub_layout().digest);
  uint64_t locator = digest(main_program(), key);
  for (const char* path : {"java.class.path", "jdk.module.path"}) {
    locator = digest(property(path), locator);
  }
  return {key, code_key, locator, std::string{main_program()}};
}

}  // namespace bromo::cache
