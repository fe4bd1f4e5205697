# Checks that the class library of the JDK in IMAGE has what the VM relies on. Then runs the training
# program of the jar TRAINING, which leaves the snapshots. LOG is written last.
# LAUNCHERS is the folder whose `java` runs that JDK on this machine.
cmake_minimum_required(VERSION 3.25)

# The builder's own settings must not get into the snapshot.
set(java env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS
  "${LAUNCHERS}/java" -XX:-AppCache -Xlog:cache -cp "${TRAINING}")
execute_process(COMMAND ${java} -Xmx512m -Xshare:off -XX:+CheckClassLibrary --dry-run Training
  OUTPUT_VARIABLE missing RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Bromo cannot run over this class library:\n${missing}")
endif()

function(write_snapshot name)
  execute_process(
    COMMAND ${java} -Xint "-XX:WriteSnapshot=${IMAGE}/lib/server/${name}.snapshot" ${ARGN} Training
    OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${java} -XX:+MarkSnapshotPages ${ARGN} LeastProgram
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  set(log "${log}${output}" PARENT_SCOPE)
endfunction()

# The size of the heap decides whether references are scaled.
write_snapshot(boot -Xmx2g)
write_snapshot(agent -Xmx2g "-javaagent:${TRAINING}")
write_snapshot(unscaled-boot -Xmx512m)
write_snapshot(unscaled-agent -Xmx512m "-javaagent:${TRAINING}")
file(WRITE "${LOG}" "${log}")
