# Runs the training program on the new VM, which leaves the boot snapshot.
set(training_source "${PROJECT_SOURCE_DIR}/src/cache/snapshot/Training.java")
set(training "${PROJECT_BINARY_DIR}/training")
set(snapshot_log "${PROJECT_BINARY_DIR}/snapshot.log")
# The builder's own settings must not get into it.
set(plainly env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS)

add_custom_command(OUTPUT "${training}.jar"
  COMMAND ${plainly} "${base_jdk}/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -Xlint:all -Werror
          -d "${training}" "${training_source}"
  COMMAND ${plainly} "${base_jdk}/bin/jar" cf "${training}.jar" -C "${training}" .
  DEPENDS "${training_source}"
  COMMENT "Compiling the snapshot's training program"
  VERBATIM)

# The log stands for the snapshot, whose time stamp is part of its format.
add_custom_command(OUTPUT "${snapshot_log}"
  COMMAND ${plainly} "${BROMO_IMAGE}/bin/java" -Xint -XX:-AppCache -Xlog:cache
          "-XX:WriteSnapshot=${BROMO_IMAGE}/lib/server/boot.snapshot" -cp "${training}.jar" Training
          > "${snapshot_log}.new"
  COMMAND "${CMAKE_COMMAND}" -E rename "${snapshot_log}.new" "${snapshot_log}"
  DEPENDS jvm "${training}.jar" "${BROMO_IMAGE}/release"
  COMMENT "Writing the boot snapshot"
  VERBATIM)
