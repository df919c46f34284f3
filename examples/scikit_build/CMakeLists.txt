cmake_minimum_required(VERSION 3.20)
project(greeter LANGUAGES CXX)

add_library(greeter STATIC src/greeter.cpp)
target_include_directories(greeter PUBLIC include)
target_compile_definitions(greeter PUBLIC GREETER_MAX_REPEATS=3)
set_target_properties(greeter PROPERTIES POSITION_INDEPENDENT_CODE ON)

find_package(bindsmith CONFIG REQUIRED)
bindsmith_add_module(greeter PRESET greeter.yaml LINK_LIBRARIES greeter DESTINATION .)
