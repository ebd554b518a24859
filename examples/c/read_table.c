// Prints the rows of a Paimon table, with no JVM. Columns may be INT, BIGINT, STRING, DECIMAL of up to 18 digits,
// or TIMESTAMP, which is printed as a count since 1970.
//
//   cc read_table.c $(pkg-config --cflags --libs paimon-scan) -o read_table
//   read_table --plan TABLE [SETTINGS [QUERY]]      a folder, or a table of the catalog in the settings
//   read_table DESCRIPTOR SPLIT...                  what ScanPlan or `paimon-scan plan` gives
//   read_table --table FOLDER SCHEMA_FILE SPLIT     what a backend may ship already

#include <inttypes.h>
#include <paimon_scan.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *what, const char *why) {
  fprintf(stderr, "%s: %s\n", what, why);
  exit(EXIT_FAILURE);
}

// The file's bytes, and a NUL after them.
static char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  char *bytes = length < 0 ? NULL : calloc((size_t)length + 1, 1);
  if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, (size_t)length, file) != (size_t)length) {
    fail(path, "cannot be read");
  }
  fclose(file);
  if (size) *size = (size_t)length;
  return bytes;
}

static PaimonScanSplit read_split(const char *path) {
  PaimonScanSplit split;
  split.data = (const uint8_t *)read_file(path, &split.size);
  return split;
}

// Offsets are 0 at every depth, so `row` indexes the buffers.
static void print_value(const struct ArrowSchema *field, const struct ArrowArray *column, int64_t row) {
  const uint8_t *valid = column->buffers[0];
  int precision, scale;
  if (valid && !(valid[row / 8] >> row % 8 & 1)) {
    printf("NULL");
  } else if (strcmp(field->format, "i") == 0) {
    printf("%" PRId32, ((const int32_t *)column->buffers[1])[row]);
  } else if (strcmp(field->format, "l") == 0 || strncmp(field->format, "ts", 2) == 0) {
    printf("%" PRId64, ((const int64_t *)column->buffers[1])[row]);
  } else if (sscanf(field->format, "d:%d,%d", &precision, &scale) == 2 && precision <= 18) {
    int64_t unscaled = ((const int64_t *)column->buffers[1])[2 * row], one = 1;  // the low half of 128 bits
    for (int digit = 0; digit < scale; digit++) one *= 10;
    printf("%s%" PRIdMAX, unscaled < 0 ? "-" : "", imaxabs(unscaled / one));
    if (scale > 0) printf(".%0*" PRIdMAX, scale, imaxabs(unscaled % one));
  } else if (strcmp(field->format, "u") == 0) {
    const int32_t *offsets = column->buffers[1];
    fwrite((const char *)column->buffers[2] + offsets[row], 1, (size_t)(offsets[row + 1] - offsets[row]), stdout);
  } else {
    fail(field->name, "this example does not print its type");
  }
}

static void print_batch(const struct ArrowSchema *schema, const struct ArrowArray *batch) {
  for (int64_t row = 0; row < batch->length; row++) {
    for (int64_t column = 0; column < batch->n_children; column++) {
      if (column > 0) putchar('\t');
      print_value(schema->children[column], batch->children[column], row);
    }
    putchar('\n');
  }
}

static void print_and_close(PaimonScanHandle scan) {
  PaimonScanError error;
  struct ArrowArrayStream stream;
  if (paimon_scan_export_stream(scan, &stream, &error)) fail("export", error.message);
  struct ArrowSchema schema;
  if (stream.get_schema(&stream, &schema)) fail("schema", stream.get_last_error(&stream));
  for (;;) {
    struct ArrowArray batch;
    if (stream.get_next(&stream, &batch)) fail("read", stream.get_last_error(&stream));
    if (!batch.release) break;
    print_batch(&schema, &batch);
    batch.release(&batch);
  }

  PaimonScanMetric metrics[64];
  size_t count;
  if (paimon_scan_metrics(scan, metrics, 64, &count, &error)) fail("metrics", error.message);
  for (size_t i = 0; i < count && i < 64; i++) fprintf(stderr, "%s=%" PRIu64 " ", metrics[i].name, metrics[i].value);
  fputc('\n', stderr);

  schema.release(&schema);
  stream.release(&stream);  // closes the scan
}

static void plan_and_read(const char *table, const char *settings_json, const char *query_json) {
  PaimonScanError error;
  PaimonScanHandle plan, scan;
  PaimonScanPlanParts parts;
  if (paimon_scan_plan(table, settings_json, query_json, NULL, &plan, &error)) fail("plan", error.message);
  if (paimon_scan_plan_parts(plan, 0, &parts, &error)) fail("splits", error.message);
  if (paimon_scan_open(plan, parts.splits, parts.split_count, NULL, &scan, &error)) fail("open", error.message);
  paimon_scan_close(plan, NULL);
  print_and_close(scan);
}

static void read_planned(const char *json, char **split_paths, int split_count) {
  PaimonScanError error;
  PaimonScanHandle descriptor;
  if (paimon_scan_parse(json, &descriptor, &error)) fail("descriptor", error.message);

  PaimonScanOption storage[] = {{"s3.endpoint", getenv("S3_ENDPOINT")},
                                {"s3.access-key", getenv("S3_ACCESS_KEY")},
                                {"s3.secret-key", getenv("S3_SECRET_KEY")}};
  PaimonScanOptions options = {.struct_size = sizeof options,
                               .storage = storage,
                               .storage_count = 3,
                               .json = "{\"memoryBytes\": 268435456}"};
  for (int i = 0; i < split_count; i++) {
    PaimonScanSplit split = read_split(split_paths[i]);
    PaimonScanHandle scan;
    PaimonScanStatus status = paimon_scan_open(descriptor, &split, 1, &options, &scan, &error);
    free((void *)split.data);
    if (status == PAIMON_SCAN_UNSUPPORTED) fail("this split needs another reader", error.message);
    if (status != PAIMON_SCAN_OK) fail("open", error.message);
    print_and_close(scan);
  }
  paimon_scan_close(descriptor, NULL);
}

static void read_shipped(const char *table_path, const char *schema_json, PaimonScanSplit split) {
  PaimonScanError error;
  PaimonScanHandle scan;
  const char *query = "{\"timeZone\": \"UTC\", \"paimonVersion\": \"2.1\"}";
  if (paimon_scan_open_table(table_path, schema_json, query, split, NULL, &scan, &error)) fail("open", error.message);
  print_and_close(scan);
}

int main(int argc, char **argv) {
  if (argc >= 3 && argc <= 5 && strcmp(argv[1], "--plan") == 0) {
    plan_and_read(argv[2], argc > 3 ? argv[3] : NULL, argc > 4 ? argv[4] : NULL);
  } else if (argc == 5 && strcmp(argv[1], "--table") == 0) {
    char *schema = read_file(argv[3], NULL);
    PaimonScanSplit split = read_split(argv[4]);
    read_shipped(argv[2], schema, split);
    free((void *)split.data);
    free(schema);
  } else if (argc >= 2 && argv[1][0] != '-') {
    char *descriptor = read_file(argv[1], NULL);
    read_planned(descriptor, argv + 2, argc - 2);
    free(descriptor);
  } else {
    fail("usage", "read_table --plan TABLE [SETTINGS [QUERY]] | DESCRIPTOR SPLIT... | --table FOLDER SCHEMA_FILE SPLIT");
  }
  return EXIT_SUCCESS;
}
