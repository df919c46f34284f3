// Empty: bindsmith_add_module only wants to see the commands with which CMake compiles and links this file.
