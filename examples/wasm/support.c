// What a program in plain IR needs in order to run under WASI, with run.mjs.

// Clang gives main this name on WebAssembly, and the C library looks for no other.
int program_main(int argc, char **argv) __asm__("main");
int __main_argc_argv(int argc, char **argv) { return program_main(argc, argv); }

// With -enable-emscripten-cxx-exceptions, llc has JavaScript make each invoke, and then reads these.
_Thread_local int __THREW__, __threwValue;
