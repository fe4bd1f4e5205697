# Commands for debugging Bromo: gdb -x tools/bromo.gdb --args build/checked/jdk/bin/java ...

# Null checks fault in the normal course of things, so stop only for a real crash.
handle SIGSEGV SIGBUS SIGPIPE SIG62 nostop noprint pass
set breakpoint pending on
set disassembly-flavor intel
break bromo::vm::write_crash_report

define jstack
  call ((void (*)(void*, void*, void*)) bromo_print_java_stack)($pc, $sp, $rbp)
end
document jstack
Print the Java stack of the selected thread, starting at the selected frame.
end

define jcode
  call ((void (*)(unsigned long)) bromo_print_code_name)((unsigned long) ($arg0))
end
document jcode
Name the generated code that holds an address: jcode $pc
end
