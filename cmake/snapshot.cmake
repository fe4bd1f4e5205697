# Runs the training programs on the new VM, which leave the boot snapshot and the boot code.
file(GLOB training_sources "${PROJECT_SOURCE_DIR}/src/cache/snapshot/*.java")
set(training "${PROJECT_BINARY_DIR}/training")
set(snapshot_log "${PROJECT_BINARY_DIR}/snapshot.log")
# The builder's own settings must not get into it.
set(plainly env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS)

add_custom_command(OUTPUT "${training}.jar"
  COMMAND ${plainly} "${base_jdk}/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -Xlint:all -Werror
          -d "${training}" ${training_sources}
  COMMAND ${plainly} "${base_jdk}/bin/jar" cf "${training}.jar" -C "${training}" .
  DEPENDS ${training_sources}
  COMMENT "Compiling the training programs"
  VERBATIM)

# What a program mostly runs as it starts. Boot code has no profile of the program, and is for the
# oldest processors, so what a program's own hot loops call is better compiled for it alone.
set(start_up_paths
  java.lang.ClassLoader. java.lang.Class.getDeclared java.lang.Class.privateGet java.security.CodeSource.
  java.security.SecureClassLoader java.net.URL java.util.jar. java.util.zip.Zip sun.net.www.ParseUtil.
  jdk.internal.loader. jdk.internal.jimage. jdk.internal.classfile. java.lang.classfile.
  jdk.internal.constant. java.lang.constant. sun.invoke.util.Verify sun.invoke.util.Bytecode
  java.lang.invoke.MethodType. java.lang.invoke.MethodTypeForm. java.lang.invoke.MemberName
  java.lang.invoke.MethodHandleNatives. java.lang.invoke.MethodHandles$Lookup
  java.lang.invoke.LambdaForm. java.lang.invoke.LambdaForm$Name java.lang.invoke.LambdaFormEditor
  java.lang.invoke.LambdaFormBuffer java.lang.invoke.InvokerBytecodeGenerator
  java.lang.invoke.InnerClassLambdaMetafactory java.lang.invoke.AbstractValidatingLambdaMetafactory)
list(JOIN start_up_paths "," start_up_paths)

# The log stands for the snapshot, whose time stamp is part of its format.
add_custom_command(OUTPUT "${snapshot_log}"
  COMMAND ${plainly} "${BROMO_IMAGE}/bin/java" -Xmx512m -Xint -XX:-AppCache -Xlog:cache
          "-XX:WriteSnapshot=${BROMO_IMAGE}/lib/server/boot.snapshot" -cp "${training}.jar" Training
          > "${snapshot_log}.new"
  COMMAND ${plainly} "${BROMO_IMAGE}/bin/java" -Xmx512m -Xbatch -XX:-AppCache -Xlog:cache
          -XX:CompileThresholdScaling=0.2 "-XX:OptimizeOnly=${start_up_paths}"
          "-XX:WriteBootCode=${BROMO_IMAGE}/lib/server/boot.code" -cp "${training}.jar" BootCodeTraining
          > "${PROJECT_BINARY_DIR}/boot_code.log"
  COMMAND "${CMAKE_COMMAND}" -E rename "${snapshot_log}.new" "${snapshot_log}"
  DEPENDS jvm "${training}.jar" "${BROMO_IMAGE}/release"
  COMMENT "Writing the boot snapshot and the boot code"
  VERBATIM)
