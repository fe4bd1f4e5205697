# Assembles a JDK in IMAGE from the stock one in BASE: everything but the VM and its class archives.
cmake_minimum_required(VERSION 3.25)

function(link_into folder)
  foreach(original IN LISTS ARGN)
    cmake_path(GET original FILENAME name)
    file(CREATE_LINK "${original}" "${folder}/${name}" SYMBOLIC)
  endforeach()
endfunction()

# Links to an earlier base go first.
file(GLOB entries "${IMAGE}/*" "${IMAGE}/lib/*" "${IMAGE}/lib/server/*")
foreach(entry IN LISTS entries)
  if(IS_SYMLINK "${entry}")
    file(REMOVE "${entry}")
  endif()
endforeach()
file(REMOVE_RECURSE "${IMAGE}/bin")
file(MAKE_DIRECTORY "${IMAGE}/bin" "${IMAGE}/lib/server")

# A launcher finds its home through /proc/self/exe, so a link would run the base's VM.
file(GLOB launchers RELATIVE "${BASE}" "${BASE}/bin/*")
list(REMOVE_ITEM launchers bin/jhsdb)  # It reads HotSpot's data structures.
foreach(launcher IN LISTS launchers)
  file(COPY_FILE "${BASE}/${launcher}" "${IMAGE}/${launcher}")
endforeach()
foreach(script jlink jpackage)
  file(COPY_FILE "${CMAKE_CURRENT_LIST_DIR}/../packaging/${script}" "${IMAGE}/bin/${script}")
endforeach()

file(GLOB folders "${BASE}/*")
list(FILTER folders EXCLUDE REGEX "/(bin|lib|jmods|release)$")
link_into("${IMAGE}" ${folders})

# conda's JDK takes libz, libjpeg and others from its prefix, relative to where it is loaded from.
if(EXISTS "${BASE}/../../conda-meta")
  file(GLOB prefix_libraries "${BASE}/../lib*.so.*")
  link_into("${IMAGE}/lib" ${prefix_libraries})
endif()

file(GLOB libraries "${BASE}/lib/*")
list(FILTER libraries EXCLUDE REGEX "/(server|client|minimal|zero|libsaproc.so)$")
link_into("${IMAGE}/lib" ${libraries})
link_into("${IMAGE}/lib/server" "${BASE}/lib/libjsig.so")

# Written last: the build takes it as proof that the image is whole.
file(STRINGS "${BASE}/release" release)
list(FILTER release EXCLUDE REGEX "^JVM_")
list(JOIN release "\n" release)
file(WRITE "${IMAGE}/release" "${release}\nJVM_VARIANT=\"Bromo\"\n")
