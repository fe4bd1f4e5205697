# Checks that the class library of the JDK in IMAGE has what the VM relies on. Then runs the training
# programs of the jar TRAINING, which leave the boot snapshot and the boot code. LOG is written last.
cmake_minimum_required(VERSION 3.25)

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

# The builder's own settings must not get into either file.
set(java env -u JAVA_TOOL_OPTIONS -u _JAVA_OPTIONS -u JDK_JAVA_OPTIONS
  "${IMAGE}/bin/java" -Xmx512m -XX:-AppCache -Xlog:cache -cp "${TRAINING}")
execute_process(COMMAND ${java} -Xshare:off -XX:+CheckClassLibrary --dry-run Training
  OUTPUT_VARIABLE missing RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Bromo cannot run over this class library:\n${missing}")
endif()
execute_process(COMMAND ${java} -Xint "-XX:WriteSnapshot=${IMAGE}/lib/server/boot.snapshot" Training
  OUTPUT_VARIABLE snapshot_log COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${java} -Xbatch -XX:CompileThresholdScaling=0.2
                        "-XX:OptimizeOnly=${start_up_paths}"
                        "-XX:WriteBootCode=${IMAGE}/lib/server/boot.code" BootCodeTraining
  OUTPUT_VARIABLE boot_code_log COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${LOG}" "${snapshot_log}${boot_code_log}")
