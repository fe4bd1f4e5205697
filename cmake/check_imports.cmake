# Fails, and names the functions, if a library of the JDK in BASE imports one that VM does not export.
# The dynamic linker would otherwise refuse that library at run time, even if the call is never made.
cmake_minimum_required(VERSION 3.25)

function(vm_symbols which result)
  execute_process(COMMAND "${NM}" --dynamic ${which} ${ARGN} OUTPUT_VARIABLE table
    COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " (JVM|JNI|jio)_[A-Za-z0-9_]+" ${result} "${table}")
  return(PROPAGATE ${result})
endfunction()

file(GLOB libraries "${BASE}/lib/*.so")
# Bromo has its own verifier and inspector, and loads neither of these.
list(FILTER libraries EXCLUDE REGEX "/lib(verify|saproc).so$")
vm_symbols(--undefined-only missing ${libraries})
vm_symbols(--defined-only exported "${VM}")
list(REMOVE_ITEM missing ${exported})
list(REMOVE_DUPLICATES missing)
if(missing)
  string(JOIN "" names ${missing})
  message(FATAL_ERROR "The JDK in ${BASE} needs functions that Bromo does not have:${names}")
endif()
