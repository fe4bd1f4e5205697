# Folders that pass for a JDK on the build machine, since their launchers start the emulator:
# `emulated` for Bromo, and `emulated-stock` for the JDK that it is built over. Their `cc` compiles
# the tests' native libraries.

function(write_script file)
  list(JOIN ARGN "' '" command)
  file(CONFIGURE OUTPUT "${file}" @ONLY CONTENT "#!/bin/sh\nexec '@command@' \"$@\"\n")
  file(CHMOD "${file}" PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

function(write_emulated_jdk folder jdk)
  foreach(launcher jar java javac jcmd jfr ${ARGN})
    write_script("${folder}/bin/${launcher}" ${CMAKE_CROSSCOMPILING_EMULATOR}
      "${jdk}/bin/${launcher}")
  endforeach()
  write_script("${folder}/bin/cc" clang-19 ${cross_flags} -fuse-ld=lld-19)
  foreach(part include lib release)
    file(CREATE_LINK "${jdk}/${part}" "${folder}/${part}" SYMBOLIC)
  endforeach()
endfunction()

write_emulated_jdk("${PROJECT_BINARY_DIR}/emulated" "${BROMO_IMAGE}" bromo)
write_emulated_jdk("${PROJECT_BINARY_DIR}/emulated-stock" "${base_jdk}")
set(launchers "${PROJECT_BINARY_DIR}/emulated/bin")
