# cmake -S examples/backend -B target/backend -DCMAKE_PREFIX_PATH="$PWD/dist" && cmake --build target/backend
cmake_minimum_required(VERSION 3.24)
project(backend C CXX)

find_package(JNI REQUIRED COMPONENTS JVM)
find_package(PaimonScan 0.1 REQUIRED)

add_executable(backend backend.cpp)
target_compile_features(backend PRIVATE cxx_std_17)
target_link_libraries(backend PRIVATE PaimonScan::paimon_scan JNI::JVM)
