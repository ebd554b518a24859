// paimon-scan: reads splits of Apache Paimon tables as Arrow batches. docs/embedding.md is the guide.
// Generated from native/ffi/c by packaging/header; do not edit. SPDX-License-Identifier: Apache-2.0
//
// Plan a read (paimon_scan_plan) or parse a planner's descriptor (paimon_scan_parse), open a scan for each list of
// splits (paimon_scan_open), and take its batches (paimon_scan_next or paimon_scan_export_stream).
//
// Errors    A function that returns a status writes the reason for a failure to its last argument, unless that is NULL.
// Pointers  Text is UTF-8 and ends in NUL. Arguments need only last for the call. A NULL or misaligned pointer is
//           PAIMON_SCAN_INVALID, unless NULL is said to have a meaning. An empty array may be NULL.
// Threads   Any thread may call any function with any handle. Calls for batches of one scan take turns.
// Growth    Structs that start with struct_size gain fields at the end, where zero means "as before". A library refuses
//           a field that it does not know unless it is zero. Other structs never change.

#ifndef PAIMON_SCAN_H
#define PAIMON_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAIMON_SCAN_VERSION "0.1.0"

// The Arrow C data and stream interfaces, under the guards that their specification gives them.
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};

#endif  // ARROW_C_DATA_INTERFACE

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

#endif  // ARROW_C_STREAM_INTERFACE

// The host reads the paths whose scheme or options the library's own stores cannot serve, or on which they fail.
#define PAIMON_SCAN_READ_AS_FALLBACK 0

// The host reads every path, for instance through a cache of its own.
#define PAIMON_SCAN_READ_ALWAYS 1

#define PAIMON_SCAN_METRIC_NAME_SIZE 56

#define PAIMON_SCAN_MESSAGE_SIZE 4096

// The severity of a log event.
typedef uint8_t PaimonScanLevel;

// Takes one event, on any thread, also on several at once. It must not throw, or call the library.
typedef void (*PaimonScanLogger)(void *context, PaimonScanLevel level, const char *message);

// The outcome of a call. Treat a value that you do not know as a failure.
typedef int32_t PaimonScanStatus;

// Names a descriptor, a plan or a scan. It is never 0 and never reused, so using a closed one is
// `PAIMON_SCAN_INVALID`.
typedef int64_t PaimonScanHandle;

// Why a call failed. It lives where the caller puts it, so there is nothing to free.
typedef struct PaimonScanError {
  // Names the table, the file and the cause, and never a secret. A message that does not fit loses its middle.
  char message[PAIMON_SCAN_MESSAGE_SIZE];
} PaimonScanError;

// Paimon's bytes for a split: those of `SplitSerializer`, of `DataSplit.serialize`, or of a `DataSplit` that was
// written to an `ObjectOutputStream`.
typedef struct PaimonScanSplit {
  const uint8_t *data;
  size_t size;
} PaimonScanSplit;

// A storage option under Paimon's or Hadoop's name, such as `s3.endpoint`. One with a NULL value is not set.
typedef struct PaimonScanOption {
  const char *key;
  const char *value;
} PaimonScanOption;

// The answer of `PaimonScanHost.credentials`. It is zeroed before the call.
typedef struct PaimonScanCredentials {
  // Laid over the scan's storage options. Leave it empty if those will do.
  const struct PaimonScanOption *options;
  size_t option_count;
  // Since the epoch; 0 if they last until the store refuses them.
  uint64_t expires_millis;
} PaimonScanCredentials;

// Bytes to be read. A file that ends before the buffer is full is an error.
typedef struct PaimonScanRange {
  const char *path;
  uint64_t offset;
  uint8_t *buffer;
  size_t size;
} PaimonScanRange;

// A direct child of a folder.
typedef struct PaimonScanEntry {
  // Without the folder.
  const char *name;
  uint64_t size;
  int64_t modified_millis;
  bool is_folder;
} PaimonScanEntry;

// What a scan may ask of its host. Zero it, set `struct_size`, then set the callbacks that you have. It is copied.
//
// `credentials`, `read`, `size` and `list` run on the thread that is inside the scan, never on one of the library's.
// They cannot be cancelled, and their failures are not retried. To fail, write to `error` and return a status, such as
// `PAIMON_SCAN_NOT_FOUND`. What an answer points to must last until the next of these four calls, or `drop`.
// No callback may throw, or advance or close its own scan.
typedef struct PaimonScanHost {
  // `sizeof(PaimonScanHost)`.
  size_t struct_size;
  // The first argument of every callback.
  void *context;
  // The last callback: free `context` here. It comes once for each call that was given this struct, whether that
  // succeeded or not, unless a `struct_size` was refused. It may come on any thread, and shortly after the scan is
  // closed, since a read that is in flight still holds memory.
  void (*drop)(void *context);
  // Gives storage options for the store that holds `path`. It is called before the first use of a bucket, shortly
  // before the last answer expires, and, with `refused`, once the store has refused the last answer.
  PaimonScanStatus (*credentials)(void *context,
                                  const char *path,
                                  bool refused,
                                  struct PaimonScanCredentials *answer,
                                  struct PaimonScanError *error);
  // `PAIMON_SCAN_READ_AS_FALLBACK` or `PAIMON_SCAN_READ_ALWAYS`: when `read`, `size` and `list` are used.
  uint64_t read_mode;
  // Fills every buffer, in any order or at once. The ranges may be of several files. It needs `size`.
  PaimonScanStatus (*read)(void *context,
                           const struct PaimonScanRange *ranges,
                           size_t count,
                           struct PaimonScanError *error);
  // Gives the length of a file, where the table does not record it.
  PaimonScanStatus (*size)(void *context, const char *path, uint64_t *size, struct PaimonScanError *error);
  // Gives the direct children of a folder; none if there is no such folder. Only metadata tables need it.
  PaimonScanStatus (*list)(void *context,
                           const char *folder,
                           const struct PaimonScanEntry **entries,
                           size_t *count,
                           struct PaimonScanError *error);
  // Is asked before the scan allocates, and may refuse. It needs `release`. Both run on any thread, also at once.
  bool (*reserve)(void *context, size_t bytes);
  // Gives back granted bytes. All have been given back by the time of `drop`.
  void (*release)(void *context, size_t bytes);
} PaimonScanHost;

// The settings of one scan. Zero it, set `struct_size`, then set what you need. NULL stands for the defaults.
typedef struct PaimonScanOptions {
  // `sizeof(PaimonScanOptions)`.
  size_t struct_size;
  // Endpoints and credentials.
  const struct PaimonScanOption *storage;
  size_t storage_count;
  // NULL, or a JSON object with keys such as `filter`, `memoryBytes` and `batchRows`. See docs/descriptor.md.
  const char *json;
  // NULL, or the host's credentials, file system and memory accounting.
  const struct PaimonScanHost *host;
} PaimonScanOptions;

typedef struct PaimonScanMetric {
  // Such as `rows`, `bytesRead` or `peakMemoryBytes`.
  char name[PAIMON_SCAN_METRIC_NAME_SIZE];
  uint64_t value;
} PaimonScanMetric;

// What a plan gives its workers. The pointers last until the plan is closed.
typedef struct PaimonScanPlanParts {
  // JSON for `paimon_scan_parse`. It holds the table's schema, and no credential.
  const char *descriptor;
  const struct PaimonScanSplit *splits;
  size_t split_count;
  // The snapshot that is read, or the end of an incremental range; -1 if there is none.
  int64_t snapshot_id;
} PaimonScanPlanParts;

#define PAIMON_SCAN_LOG_ERROR 1

#define PAIMON_SCAN_LOG_WARN 2

#define PAIMON_SCAN_LOG_INFO 3

#define PAIMON_SCAN_LOG_DEBUG 4

#define PAIMON_SCAN_LOG_TRACE 5

#define PAIMON_SCAN_OK 0

// An argument is malformed, or a handle is closed.
#define PAIMON_SCAN_INVALID 1

// Well-formed, but not something this library reads exactly. Use another reader.
#define PAIMON_SCAN_UNSUPPORTED 2

// A file does not exist.
#define PAIMON_SCAN_NOT_FOUND 3

// The store refused the credentials.
#define PAIMON_SCAN_DENIED 4

// The store failed in another way.
#define PAIMON_SCAN_IO 5

// A file is truncated or damaged.
#define PAIMON_SCAN_CORRUPT 6

// Stored values break a rule of the table, or do not fit the type asked for.
#define PAIMON_SCAN_DATA 7

// The scan's budget, the cap on the process or the host refused memory.
#define PAIMON_SCAN_MEMORY 8

#define PAIMON_SCAN_CANCELLED 9

// A fault of the library's.
#define PAIMON_SCAN_INTERNAL 10

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded, as a static string. `PAIMON_SCAN_VERSION` is the header's.
const char *paimon_scan_version(void);

// Sends events of `level` and those more severe to `logger`; NULL, the default, sends none. Once this returns, the
// logger before it is not called again. Logging through the Java facade is not affected.
void paimon_scan_set_logger(PaimonScanLevel level, PaimonScanLogger logger, void *context);

// Caps what all the scans of the process hold together; 0 lifts the cap. Running scans keep what they hold.
void paimon_scan_set_memory_limit(size_t bytes);

// What all the scans of the process hold. Batches that the host holds are not counted.
size_t paimon_scan_memory_used(void);

// How many descriptors and scans are open in the process, the Java facade's included.
size_t paimon_scan_open_handles(void);

// Parses a descriptor: a table, and what to read of it. See docs/descriptor.md. Parse it once, open it from any
// number of threads, and pass it to `paimon_scan_close`.
PaimonScanStatus paimon_scan_parse(const char *json, PaimonScanHandle *descriptor, struct PaimonScanError *error);

// The capability check: `PAIMON_SCAN_OK` if the split can be read, and `PAIMON_SCAN_UNSUPPORTED`, with the reason, if
// not. It reads no data file, only stored schemas that the descriptor lacks.
PaimonScanStatus paimon_scan_check(PaimonScanHandle descriptor,
                                   struct PaimonScanSplit split,
                                   const struct PaimonScanOptions *options,
                                   struct PaimonScanError *error);

// Checks every split, and opens a scan that reads them in order, as one stream. The scan may outlive the descriptor.
// Pass it to `paimon_scan_close`, or to `paimon_scan_export_stream`.
PaimonScanStatus paimon_scan_open(PaimonScanHandle descriptor,
                                  const struct PaimonScanSplit *splits,
                                  size_t split_count,
                                  const struct PaimonScanOptions *options,
                                  PaimonScanHandle *scan,
                                  struct PaimonScanError *error);

// Opens a scan of one split with no descriptor: `table_path` is the table's folder, and `schema_json` the text of its
// `schema-N` file. `query_json` is NULL, or an object with a descriptor's other keys, such as `columns`, `timeZone`
// and `paimonVersion`. For many splits, `paimon_scan_parse` and `paimon_scan_open` do less work.
PaimonScanStatus paimon_scan_open_table(const char *table_path,
                                        const char *schema_json,
                                        const char *query_json,
                                        struct PaimonScanSplit split,
                                        const struct PaimonScanOptions *options,
                                        PaimonScanHandle *scan,
                                        struct PaimonScanError *error);

// Gives the type of every batch of a descriptor or a scan, as a struct. The caller releases it.
PaimonScanStatus paimon_scan_export_schema(PaimonScanHandle descriptor_or_scan,
                                           struct ArrowSchema *schema,
                                           struct PaimonScanError *error);

// Decodes the next batch on this thread, as a struct array. The caller releases it, and may keep it after the scan is
// closed. At the end, and on failure, `batch->release` is NULL. A scan that fails frees what it holds and reports the
// same failure from then on.
PaimonScanStatus paimon_scan_next(PaimonScanHandle scan, struct ArrowArray *batch, struct PaimonScanError *error);

// Adds a filter, in the descriptor's JSON, to an open scan. It is a hint: later batches may leave out rows that fail it.
// Any thread may call this, and it does not wait for a running `paimon_scan_next`.
PaimonScanStatus paimon_scan_add_filter_hint(PaimonScanHandle scan,
                                             const char *json,
                                             struct PaimonScanError *error);

// Makes a running or later `paimon_scan_next` fail with `PAIMON_SCAN_CANCELLED`. It does not wait.
PaimonScanStatus paimon_scan_cancel(PaimonScanHandle scan, struct PaimonScanError *error);

// Gives what the scan has done so far: at most `capacity` metrics, and in `count` how many there are. Later versions
// may have more, in another order.
PaimonScanStatus paimon_scan_metrics(PaimonScanHandle scan,
                                     struct PaimonScanMetric *metrics,
                                     size_t capacity,
                                     size_t *count,
                                     struct PaimonScanError *error);

// Frees a descriptor, a plan or a scan. A `paimon_scan_next` that is running on another thread is cancelled and
// waited for.
PaimonScanStatus paimon_scan_close(PaimonScanHandle descriptor_or_scan, struct PaimonScanError *error);

// Wraps a scan in a stream, whose `release` closes it. Until then the handle still serves `paimon_scan_cancel` and
// `paimon_scan_metrics`. The stream fails with `EINVAL`, `ENOENT`, `EACCES`, `ENOMEM`, `ECANCELED` or `EIO`; after
// that, `paimon_scan_next` gives the exact status.
PaimonScanStatus paimon_scan_export_stream(PaimonScanHandle scan,
                                           struct ArrowArrayStream *stream,
                                           struct PaimonScanError *error);

// Opens a table and plans a read of it. `table` is its folder, or `database.table` if `settings_json` names a
// warehouse or a REST catalog. `settings_json` also picks the snapshot, and `query_json` the columns and rows; each
// may be NULL. See docs/embedding.md. Of `options`, planning uses the storage options, the host and `memoryBytes`.
//
// The plan serves wherever a descriptor does. A scan that is opened from it starts with the plan's storage options,
// and unless it has a host that gives credentials or reads, renews the catalog's tokens by itself. Pass the plan to
// `paimon_scan_close`.
PaimonScanStatus paimon_scan_plan(const char *table,
                                  const char *settings_json,
                                  const char *query_json,
                                  const struct PaimonScanOptions *options,
                                  PaimonScanHandle *plan,
                                  struct PaimonScanError *error);

// Gives a plan's descriptor and splits. With a `split_size` above 0, splits that store more bytes are cut into pieces.
// A limit holds for each scan, so read the splits of a plan that has one in a single scan.
PaimonScanStatus paimon_scan_plan_parts(PaimonScanHandle plan,
                                        size_t split_size,
                                        struct PaimonScanPlanParts *parts,
                                        struct PaimonScanError *error);

// Gives the storage options, with their secrets, for workers in other processes. If the catalog vends tokens, they
// hold one that is not about to expire, so call this when a task is handed out. They last until the plan is closed.
PaimonScanStatus paimon_scan_plan_storage(PaimonScanHandle plan,
                                          const struct PaimonScanOption **storage,
                                          size_t *storage_count,
                                          struct PaimonScanError *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PAIMON_SCAN_H */
