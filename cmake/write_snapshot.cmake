# Checks that the class library of the JDK in IMAGE has what the VM relies on. Then runs the training
# program of the jar TRAINING, which leaves the two snapshots. LOG is written last.
# LAUNCHERS is the folder whose `java` runs that JDK on this machine.
cmake_minimum_required(VERSION 3.25)

# The builder's own settings must not get into the snapshot.
set(java env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS
  "${LAUNCHERS}/java" -Xmx512m -XX:-AppCache -Xlog:cache -cp "${TRAINING}")
execute_process(COMMAND ${java} -Xshare:off -XX:+CheckClassLibrary --dry-run Training
  OUTPUT_VARIABLE missing RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Bromo cannot run over this class library:\n${missing}")
endif()
set(write ${java} -Xint "-XX:WriteSnapshot=${IMAGE}/lib/server")
execute_process(COMMAND ${write}/boot.snapshot Training
  OUTPUT_VARIABLE boot_log COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${write}/agent.snapshot "-javaagent:${TRAINING}" Training
  OUTPUT_VARIABLE agent_log COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${LOG}" "${boot_log}${agent_log}")
