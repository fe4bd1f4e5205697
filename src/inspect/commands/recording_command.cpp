// `bromo recording`: a page from a flight recording.
#include "inspect/commands/results.h"
#include "inspect/io/input_file.h"
#include "inspect/recordings/chunk_finder.h"
#include "pages/pages.h"

namespace bromo::inspect {
namespace {

// "a.html" for "a.jfr" or "a.jfr.gz".
std::string page_beside(std::string_view recording) {
  for (const std::string_view ending : {".gz", ".jfr"}) {
    if (recording.ends_with(ending)) recording.remove_suffix(ending.size());
  }
  return format("{}.html", recording);
}

}  // namespace

void write_recording_page(const Request& request) {
  heapwalk::Caveats caveats;
  const InputFile recording{request.target, caveats};
  Request named = request;
  if (named.file.empty()) named.file = page_beside(request.target);
  ResultFile file{named};

  const auto timeline = read_timeline(recording.bytes(), request.target, caveats);
  if (!timeline) {
    if (!recording.bytes().starts_with(jfr::kMagic))
      fail("{} is not a flight recording", request.target);
    warn(caveats);
    fail("no chunk of {} can be read", request.target);
  }
  file.write(pages::fill(pages::kRecording, encode_json(*timeline, caveats)));
  file.finish(caveats);
}

}  // namespace bromo::inspect
