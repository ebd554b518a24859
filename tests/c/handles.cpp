// The C ABI under bad input, stale handles and other threads.

#include <atomic>
#include <cerrno>
#include <cstring>
#include <thread>
#include <vector>

#include "checks.h"

namespace {

void bad_arguments_are_errors() {
  PaimonScanHandle descriptor = 7, scan = 7;
  FAILS(paimon_scan_parse(nullptr, &descriptor, &error), INVALID, "json is NULL");
  CHECK(descriptor == 0);
  FAILS(paimon_scan_parse("{}", nullptr, &error), INVALID, "descriptor is NULL");
  FAILS(paimon_scan_parse("{", &descriptor, &error), INVALID, "malformed JSON");
  FAILS(paimon_scan_parse("\xFF", &descriptor, &error), INVALID, "UTF-8");
  FAILS(paimon_scan_parse("{\"version\": 99}", &descriptor, &error), UNSUPPORTED, "99");
  CHECK(paimon_scan_parse("{", &descriptor, nullptr) == PAIMON_SCAN_INVALID);

  descriptor = parse();
  std::string bytes = file("split-0");
  PaimonScanSplit good = split(bytes);
  OK(paimon_scan_check(descriptor, good, nullptr, &error));
  for (const char* name : {"split-0", "bare-0", "object-0"}) {
    std::string whole = file(name);
    for (size_t size = 0; size < whole.size(); size += 37) {
      CHECK(paimon_scan_check(descriptor, {split(whole).data, size}, nullptr, &error) != PAIMON_SCAN_OK);
    }
  }
  FAILS(paimon_scan_check(descriptor, {nullptr, 5}, nullptr, &error), INVALID, "NULL");
  FAILS(paimon_scan_check(descriptor, {good.data, SIZE_MAX}, nullptr, &error), INVALID, "length");
  FAILS(paimon_scan_check(descriptor, split(file("other-object")), nullptr, &error), UNSUPPORTED, "options.Options");
  FAILS(paimon_scan_check(descriptor, split(file("on-host")), nullptr, &error), UNSUPPORTED, "hostfs");
  FAILS(paimon_scan_open(descriptor, nullptr, 1, nullptr, &scan, &error), INVALID, "splits is NULL");
  CHECK(scan == 0);
  FAILS(paimon_scan_open(descriptor, &good, 1, nullptr, nullptr, &error), INVALID, "scan is NULL");
  OK(paimon_scan_open(descriptor, nullptr, 0, nullptr, &scan, &error));
  CHECK(rows_of(scan) == 0);

  PaimonScanOptions options = with("{\"batchRows\": 0}");
  FAILS(paimon_scan_open(descriptor, &good, 1, &options, &scan, &error), INVALID, "batchRows");
  PaimonScanOption storage{"s3.secret-key", "hush\xFF"};
  options = {sizeof options, &storage, 1, nullptr, nullptr};
  FAILS(paimon_scan_check(descriptor, good, &options, &error), INVALID, "s3.secret-key");
  CHECK(!has(error.message, "hush"));
  OK(paimon_scan_close(descriptor, &error));

  // None of these costs the scan a batch.
  scan = open_scan();
  alignas(8) char space[sizeof(ArrowArray) + 1];
  FAILS(paimon_scan_next(scan, nullptr, &error), INVALID, "batch is NULL");
  FAILS(paimon_scan_next(scan, reinterpret_cast<ArrowArray*>(space + 1), &error), INVALID, "misaligned");
  FAILS(paimon_scan_export_schema(scan, nullptr, &error), INVALID, "NULL");
  FAILS(paimon_scan_export_stream(scan, nullptr, &error), INVALID, "NULL");
  FAILS(paimon_scan_metrics(scan, nullptr, 0, nullptr, &error), INVALID, "NULL");
  CHECK(rows_of(scan) == rows_of(open_scan()));
}

void a_table_opens_without_a_descriptor() {
  std::string schema = file("../shop.db/orders/schema/schema-0"), bytes = file("object-0");
  PaimonScanHandle scan;
  auto open = [&](const char* path, const char* json, const char* query) {
    return paimon_scan_open_table(path, json, query, split(bytes), nullptr, &scan, &error);
  };
  OK(open("/orders", schema.c_str(), "{\"limit\": 3}"));
  CHECK(rows_of(scan) == 3);
  FAILS(open(nullptr, schema.c_str(), nullptr), INVALID, "table_path");
  FAILS(open("/orders", "{}, \"limit\": 1", nullptr), INVALID, "schema_json");
  FAILS(open("/orders", schema.c_str(), "[]"), INVALID, "query_json");
  FAILS(open("/orders", schema.c_str(), "{\"location\": \"/other\"}"), INVALID, "location");

  std::string path = "/start";
  for (int i = 0; i < 5000; i++) path += "é";
  FAILS(open(path.c_str(), schema.c_str(), "{\"columns\": [\"absent\"]}"), INVALID, "absent");
  CHECK(has(error.message, "/start") && has(error.message, "é ... é"));
}

void structs_may_be_older_or_newer() {
  PaimonScanHandle descriptor = parse();
  std::string bytes = file("split-0");
  struct {
    PaimonScanOptions known = with("not JSON");
    size_t later = 0;
  } newer;
  auto check = [&](size_t size) {
    newer.known.struct_size = size;
    return paimon_scan_check(descriptor, split(bytes), &newer.known, &error);
  };
  OK(check(offsetof(PaimonScanOptions, json)));
  newer.known.json = nullptr;
  OK(check(sizeof newer));
  newer.later = 1;
  FAILS(check(sizeof newer), UNSUPPORTED, "upgrade");
  for (size_t size : {size_t{0}, size_t{13}, SIZE_MAX - 7}) FAILS(check(size), INVALID, "struct_size");
  OK(paimon_scan_close(descriptor, &error));
}

void stale_handles_are_errors() {
  PaimonScanHandle descriptor = parse(), scan = open_scan(), out;
  ArrowArray batch;
  ArrowSchema schema;
  ArrowArrayStream stream;
  size_t count;
  CHECK(paimon_scan_open_handles() == 2);
  FAILS(paimon_scan_next(descriptor, &batch, &error), INVALID, "scan");
  FAILS(paimon_scan_open(scan, nullptr, 0, nullptr, &out, &error), INVALID, "descriptor");
  OK(paimon_scan_close(descriptor, &error));
  OK(paimon_scan_close(scan, &error));
  for (PaimonScanHandle stale : {descriptor, scan, int64_t{0}, int64_t{-1}, INT64_MAX}) {
    FAILS(paimon_scan_close(stale, &error), INVALID, "closed");
    FAILS(paimon_scan_add_filter_hint(stale, "{}", &error), INVALID, "closed");
    FAILS(paimon_scan_cancel(stale, &error), INVALID, "closed");
    FAILS(paimon_scan_metrics(stale, nullptr, 0, &count, &error), INVALID, "closed");
    FAILS(paimon_scan_check(stale, {}, nullptr, &error), INVALID, "closed");
    FAILS(paimon_scan_open(stale, nullptr, 0, nullptr, &out, &error), INVALID, "closed");
    FAILS(paimon_scan_next(stale, &batch, &error), INVALID, "closed");
    FAILS(paimon_scan_export_schema(stale, &schema, &error), INVALID, "closed");
    FAILS(paimon_scan_export_stream(stale, &stream, &error), INVALID, "closed");
    CHECK(!batch.release && !schema.release && !stream.release);
  }
}

void a_batch_outlives_its_scan() {
  PaimonScanHandle scan = open_scan(with(R"({"filter": {"op": "between", "column": "id", "values": [500, 599]}})"));
  ArrowArray batch;
  OK(paimon_scan_next(scan, &batch, &error));
  size_t count;
  OK(paimon_scan_metrics(scan, nullptr, 0, &count, &error));
  std::vector<PaimonScanMetric> metrics(count);
  OK(paimon_scan_metrics(scan, metrics.data(), count, &count, &error));
  int64_t rows = -1;
  for (auto& metric : metrics) rows = std::strcmp(metric.name, "rows") ? rows : metric.value;
  OK(paimon_scan_close(scan, &error));

  CHECK(batch.length > 0 && batch.length == rows);
  auto ids = static_cast<const int64_t*>(batch.children[1]->buffers[1]);
  CHECK(ids[0] >= 500 && ids[rows - 1] <= 599);
  batch.release(&batch);
}

void a_hint_is_added_to_an_open_scan() {
  PaimonScanHandle scan = open_scan();
  ArrowArray batch;
  FAILS(paimon_scan_add_filter_hint(scan, R"({"op": "is_null", "column": "idd"})", &error), INVALID, "idd");
  OK(paimon_scan_add_filter_hint(scan, R"({"op": "ge", "column": "id", "value": 500})", &error));
  OK(paimon_scan_next(scan, &batch, &error));
  CHECK(static_cast<const int64_t*>(batch.children[1]->buffers[1])[0] >= 500);
  batch.release(&batch);
  OK(paimon_scan_close(scan, &error));
}

void a_stream_reports_failures_and_owns_its_scan() {
  PaimonScanHandle scan = open_scan();
  ArrowArrayStream stream;
  ArrowArray batch;
  OK(paimon_scan_export_stream(scan, &stream, &error));
  CHECK(stream.get_last_error(&stream) == nullptr);
  OK(paimon_scan_cancel(scan, &error));
  for (int again = 0; again < 2; again++) CHECK(stream.get_next(&stream, &batch) == ECANCELED);
  CHECK(has(stream.get_last_error(&stream), "cancelled"));
  FAILS(paimon_scan_next(scan, &batch, &error), CANCELLED, "cancelled");
  auto release = stream.release;
  release(&stream);
  FAILS(paimon_scan_close(scan, &error), INVALID, "closed");
  CHECK(!stream.release && stream.get_next(&stream, &batch) == EINVAL);
  release(&stream);

  scan = open_scan();
  OK(paimon_scan_export_stream(scan, &stream, &error));
  OK(paimon_scan_close(scan, &error));
  CHECK(stream.get_next(&stream, &batch) == EINVAL);
  stream.release(&stream);
}

void a_close_may_race_a_read() {
  int64_t all = rows_of(open_scan());
  for (int round = 0; round < 4; round++) {
    PaimonScanHandle scan = open_scan(with("{\"batchRows\": 16}"));
    ArrowArray first;
    OK(paimon_scan_next(scan, &first, &error));
    int64_t rows = first.length;
    first.release(&first);
    std::thread closer([&] { paimon_scan_close(scan, nullptr); });
    PaimonScanStatus status = drain(scan, &rows);
    closer.join();
    CHECK(status == PAIMON_SCAN_OK ? rows == all : status == PAIMON_SCAN_INVALID || status == PAIMON_SCAN_CANCELLED);
  }
}

void the_process_has_a_cap_and_a_logger() {
  std::string log;
  auto logger = [](void* to, PaimonScanLevel level, const char* message) {
    *static_cast<std::string*>(to) += std::to_string(level) + message;
  };
  paimon_scan_set_logger(PAIMON_SCAN_LOG_WARN, logger, &log);
  rows_of(open_scan());
  CHECK(log.empty());
  paimon_scan_set_logger(PAIMON_SCAN_LOG_DEBUG, logger, &log);
  PaimonScanHandle scan = open_scan(with("{\"queryId\": \"q17\"}"));
  CHECK(has(log, "4paimon_scan") && has(log, "q17"));
  paimon_scan_set_logger(PAIMON_SCAN_LOG_TRACE, nullptr, nullptr);
  log.clear();

  paimon_scan_set_memory_limit(100);
  FAILS(drain(scan), MEMORY, "cap");
  paimon_scan_set_memory_limit(0);
  CHECK(rows_of(open_scan()) > 0 && log.empty());
}

const char* const WAREHOUSE = R"({"warehouse": ".."})";

PaimonScanHandle open_all(PaimonScanHandle plan, const PaimonScanPlanParts& parts) {
  PaimonScanHandle scan;
  OK(paimon_scan_open(plan, parts.splits, parts.split_count, nullptr, &scan, &error));
  return scan;
}

void a_plan_gives_what_paimons_planner_does() {
  PaimonScanHandle plan, descriptor;
  PaimonScanOption secret{"s3.secret-key", "hush"};
  PaimonScanOptions options = {sizeof options, &secret, 1, nullptr, nullptr};
  OK(paimon_scan_plan("shop.orders", WAREHOUSE, R"({"where": "id >= 100"})", &options, &plan, &error));
  PaimonScanPlanParts parts, pieces;
  OK(paimon_scan_plan_parts(plan, 0, &parts, &error));
  OK(paimon_scan_plan_parts(plan, 4096, &pieces, &error));
  CHECK(parts.snapshot_id == 3 && parts.split_count == 2 && pieces.split_count > 2 && !has(parts.descriptor, "hush"));
  int64_t expected = rows_of(open_scan()) + rows_of(open_scan(with(nullptr), "split-1"));
  CHECK(rows_of(open_all(plan, parts)) == expected);
  OK(paimon_scan_parse(parts.descriptor, &descriptor, &error));
  CHECK(rows_of(open_all(descriptor, pieces)) == expected);
  FAILS(paimon_scan_plan_parts(descriptor, 0, &parts, &error), INVALID, "plan is closed");
  OK(paimon_scan_close(descriptor, &error));

  const PaimonScanOption* storage;
  size_t count;
  OK(paimon_scan_plan_storage(plan, &storage, &count, &error));
  CHECK(count == 1 && std::string(storage->key) == secret.key && std::string(storage->value) == secret.value);
  ArrowSchema schema;
  OK(paimon_scan_export_schema(plan, &schema, &error));
  CHECK(schema.n_children == 3);
  schema.release(&schema);
  PaimonScanHandle scan = open_all(plan, parts);
  OK(paimon_scan_close(plan, &error));
  CHECK(rows_of(scan) == expected);
  FAILS(paimon_scan_plan_storage(plan, &storage, &count, &error), INVALID, "plan is closed");

  OK(paimon_scan_plan("../shop.db/orders", R"({"snapshot": 1})", nullptr, nullptr, &plan, &error));
  OK(paimon_scan_plan_parts(plan, 0, &parts, &error));
  CHECK(parts.snapshot_id == 1 && rows_of(open_all(plan, parts)) == 12000);
  OK(paimon_scan_close(plan, &error));
}

void a_bad_plan_is_an_error() {
  PaimonScanHandle plan = 7;
  auto planned = [&](const char* table, const char* settings, const char* query) {
    return paimon_scan_plan(table, settings, query, nullptr, &plan, &error);
  };
  FAILS(planned(nullptr, nullptr, nullptr), INVALID, "table is NULL");
  CHECK(plan == 0);
  FAILS(planned("shop.order", WAREHOUSE, nullptr), NOT_FOUND, "did you mean");
  FAILS(planned("shop.orders", R"({"warehouse": "..", "snapshotId": 1})", nullptr), UNSUPPORTED, "snapshotId");
  FAILS(planned("shop.orders", WAREHOUSE, R"({"where": "id >"})"), INVALID, "where");
  FAILS(planned("shop.orders", WAREHOUSE, R"({"orderBy": "id", "limit": 1})"), UNSUPPORTED, "order");
}

}  // namespace

int main() {
  CHECK(std::string(paimon_scan_version()) == PAIMON_SCAN_VERSION);
  for (auto test : {bad_arguments_are_errors, a_table_opens_without_a_descriptor, structs_may_be_older_or_newer,
                    stale_handles_are_errors, a_batch_outlives_its_scan, a_hint_is_added_to_an_open_scan,
                    a_stream_reports_failures_and_owns_its_scan,
                    a_close_may_race_a_read, the_process_has_a_cap_and_a_logger,
                    a_plan_gives_what_paimons_planner_does, a_bad_plan_is_an_error}) {
    test();
    CHECK(paimon_scan_open_handles() == 0 && paimon_scan_memory_used() == 0);
  }
}
