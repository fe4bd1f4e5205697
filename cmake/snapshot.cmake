# Compiles the training program, and has the new VM write the snapshots.
file(GLOB training_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/cache/snapshot/*.java")
set(training "${PROJECT_BINARY_DIR}/training")
set(snapshot_log "${PROJECT_BINARY_DIR}/snapshot.log")
set(manifest "${PROJECT_SOURCE_DIR}/src/cache/snapshot/training.mf")
set(plainly env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS)

add_custom_command(OUTPUT "${training}.jar"
  COMMAND ${plainly} "${host_jdk}/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -Xlint:all -Werror
          -d "${training}" ${training_sources}
  COMMAND ${plainly} "${host_jdk}/bin/jar" cfm "${training}.jar" "${manifest}" -C "${training}" .
  DEPENDS ${training_sources} "${manifest}"
  COMMENT "Compiling the training program"
  VERBATIM)

# The log stands for the snapshot, whose time stamp is part of its format.
add_custom_command(OUTPUT "${snapshot_log}"
  COMMAND "${CMAKE_COMMAND}" "-DIMAGE=${BROMO_IMAGE}" "-DLAUNCHERS=${launchers}"
          "-DTRAINING=${training}.jar"
          "-DLOG=${snapshot_log}" -P "${PROJECT_SOURCE_DIR}/cmake/write_snapshot.cmake"
  DEPENDS jvm cmake/write_snapshot.cmake "${training}.jar" "${BROMO_IMAGE}/release"
  COMMENT "Writing the boot snapshot"
  VERBATIM)
