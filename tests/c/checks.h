// What the tests of the C ABI share. They run in the folder that Tables.java leaves for the table `orders`.
#pragma once

#include <paimon_scan.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

inline thread_local PaimonScanError error;

#define CHECK(condition)                                                                                       \
  do {                                                                                                         \
    if (!(condition)) {                                                                                        \
      std::cerr << __FILE__ ":" << __LINE__ << ": " #condition "\nthe last error: " << error.message << '\n'; \
      std::_Exit(1);                                                                                           \
    }                                                                                                          \
  } while (0)
#define OK(call) CHECK((call) == PAIMON_SCAN_OK)
#define FAILS(call, status, words) CHECK((error.message[0] = 0, call) == PAIMON_SCAN_##status && has(error.message, words))

inline bool has(const std::string& text, const std::string& words) { return text.find(words) != std::string::npos; }

inline std::string file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  CHECK(in.is_open());
  return {std::istreambuf_iterator<char>(in), {}};
}

inline PaimonScanSplit split(const std::string& bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

inline PaimonScanHandle parse(const char* path = "descriptor.json") {
  PaimonScanHandle descriptor;
  OK(paimon_scan_parse(file(path).c_str(), &descriptor, &error));
  return descriptor;
}

inline PaimonScanOptions with(const char* json, const PaimonScanHost* host = nullptr) {
  return {sizeof(PaimonScanOptions), nullptr, 0, json, host};
}

// Its descriptor is closed before the scan is used.
inline PaimonScanHandle open_scan(PaimonScanOptions options = with(nullptr), const char* split_path = "split-0",
                                  const char* descriptor_path = "descriptor.json") {
  PaimonScanHandle descriptor = parse(descriptor_path), scan;
  std::string bytes = file(split_path);
  PaimonScanSplit one = split(bytes);
  OK(paimon_scan_open(descriptor, &one, 1, &options, &scan, &error));
  OK(paimon_scan_close(descriptor, &error));
  return scan;
}

// Counts the rows up to the end or a failure, and closes the scan.
inline PaimonScanStatus drain(PaimonScanHandle scan, int64_t* rows = nullptr) {
  for (;;) {
    ArrowArray batch;
    PaimonScanStatus status = paimon_scan_next(scan, &batch, &error);
    if (!batch.release) {
      paimon_scan_close(scan, nullptr);
      return status;
    }
    if (rows) *rows += batch.length;
    batch.release(&batch);
  }
}

inline int64_t rows_of(PaimonScanHandle scan) {
  int64_t rows = 0;
  OK(drain(scan, &rows));
  return rows;
}
