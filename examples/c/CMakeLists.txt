# cmake -S examples/c -B target/c -DCMAKE_PREFIX_PATH="$PWD/dist" && cmake --build target/c
cmake_minimum_required(VERSION 3.24)
project(read_table C)

find_package(PaimonScan 0.1 REQUIRED)
add_executable(read_table read_table.c)
target_link_libraries(read_table PRIVATE PaimonScan::paimon_scan)
