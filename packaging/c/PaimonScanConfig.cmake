# find_package(PaimonScan) gives the target PaimonScan::paimon_scan.
if(NOT TARGET PaimonScan::paimon_scan)
  get_filename_component(_paimon_scan_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(PaimonScan::paimon_scan SHARED IMPORTED)
  set_target_properties(PaimonScan::paimon_scan PROPERTIES
    IMPORTED_LOCATION "${_paimon_scan_prefix}/lib/libpaimon_scan${CMAKE_SHARED_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${_paimon_scan_prefix}/include")
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set_target_properties(PaimonScan::paimon_scan PROPERTIES IMPORTED_SONAME "libpaimon_scan.so.@VERSION@")
  endif()
  unset(_paimon_scan_prefix)
endif()
