# Folders that pass for a JDK on the build machine, since their launchers start the emulator:
# `emulated` for Bromo, and `emulated-stock` for the JDK that it is built over.

function(write_emulated_jdk folder jdk)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  foreach(launcher bromo jar java javac jcmd jfr jshell)
    file(CONFIGURE OUTPUT "${folder}/bin/${launcher}" @ONLY
      CONTENT "#!/bin/sh\nexec '@emulator@' '@jdk@/bin/@launcher@' \"$@\"\n")
    file(CHMOD "${folder}/bin/${launcher}" PERMISSIONS
      OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  endforeach()
  foreach(part include lib release)
    file(CREATE_LINK "${jdk}/${part}" "${folder}/${part}" SYMBOLIC)
  endforeach()
endfunction()

write_emulated_jdk("${PROJECT_BINARY_DIR}/emulated" "${BROMO_IMAGE}")
write_emulated_jdk("${PROJECT_BINARY_DIR}/emulated-stock" "${base_jdk}")
set(launchers "${PROJECT_BINARY_DIR}/emulated/bin")
