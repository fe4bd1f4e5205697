# Writes OUTPUT, a C++ file with a constant for each page of src/pages. The styles and scripts that a
# page links to become part of it, so that it needs no other file.
cmake_minimum_required(VERSION 3.25)

get_filename_component(folder "${CMAKE_CURRENT_LIST_DIR}/../src/pages" ABSOLUTE)
set(source "#include \"pages/pages.h\"\n")

function(add_page constant file)
  file(READ "${folder}/${file}" page)
  while(page MATCHES "<link rel=\"stylesheet\" href=\"([a-z_.]+)\">")
    file(READ "${folder}/${CMAKE_MATCH_1}" style)
    string(REPLACE "${CMAKE_MATCH_0}" "<style>\n${style}</style>" page "${page}")
  endwhile()
  while(page MATCHES "(<script[^>]*) src=\"([a-z_.]+)\">")
    file(READ "${folder}/${CMAKE_MATCH_2}" script)
    string(REPLACE "${CMAKE_MATCH_0}" "${CMAKE_MATCH_1}>\n${script}" page "${page}")
  endwhile()
  set(source "${source}const char bromo::pages::${constant}[] = R\"page(${page})page\";\n"
    PARENT_SCOPE)
endfunction()

add_page(kProfile profile.html)
add_page(kReport report.html)
add_page(kRecording recording.html)
file(WRITE "${OUTPUT}" "${source}")
