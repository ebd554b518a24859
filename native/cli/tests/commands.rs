//! Runs the binary on the warehouse that `data/WriteWarehouse.java` wrote with Paimon.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use arrow::array::RecordBatch;
use arrow::ipc::reader::StreamReader;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/warehouse/shop.db");

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_paimon-scan").unwrap());
    command.args(args).current_dir(SHOP).env_clear().env("TZ", "UTC");
    command
}

fn bytes(args: &[&str]) -> Vec<u8> {
    let output = command(args).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{args:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn text(args: &[&str]) -> String {
    String::from_utf8(bytes(args)).unwrap()
}

/// The exit status and the message.
fn failure(args: &[&str]) -> (i32, String) {
    let output = command(args).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The sorted CSV rows of a read, on one line.
fn rows(args: &[&str]) -> String {
    let csv = text(&[&["read", "--format", "csv"], args].concat());
    let mut lines: Vec<&str> = csv.lines().skip(1).collect();
    lines.sort();
    lines.join(" ")
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn scratch(name: &str) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name).to_str().unwrap().to_owned();
    (folder, path)
}

fn first_file(folder: PathBuf) -> PathBuf {
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn flags_choose_the_rows() {
    let snapshot: Json =
        serde_json::from_slice(&fs::read(format!("{SHOP}/orders/snapshot/snapshot-1")).unwrap()).unwrap();
    let in_utc = jiff::Timestamp::from_millisecond(snapshot["timeMillis"].as_i64().unwrap()).unwrap();
    let eastern = jiff::tz::offset(8).to_datetime(in_utc);
    let (first, latest) = ("1,10.50 2,20.00 3,30.00", "1,-11.25 3,30.00 4,40.00");
    for (args, expected) in [
        (&["orders"][..], latest),
        (&["orders", "--snapshot", "1"], first),
        (&["orders", "--tag", "first"], first),
        (&["orders", "--branch", "fix"], first),
        (&["orders$branch_fix"], first),
        (&["orders", "--time", &snapshot["timeMillis"].to_string()], first),
        (&["orders", "--time", "2999-01-01 00:00:00"], latest),
        (&["orders", "--time", &in_utc.to_string(), "--time-zone", "Asia/Shanghai"], first),
        (&["orders", "--time", &format!("{}+08:00", eastern), "--memory", "1.5GB"], first),
        (&["orders", "--option", "scan.snapshot-id=1", "--option", "sort-engine=min-heap"], first),
        (&["orders", "--where", "total = 10.50"], ""),
        (&["orders", "--where", "-12 < total AND (address.zip = 100 OR region LIKE 'w%')"], "1,-11.25 3,30.00"),
        (&["orders", "--where", "total > 35", "--limit", "1"], "4,40.00"),
        (&["orders", "--limit", "0"], ""),
        (&["orders$audit_log", "--where", "rowkind = '-D'", "--option", "incremental-between=1,2"], "2,20.00"),
    ] {
        assert_eq!(rows(&[args, &["--columns", "id,total"]].concat()), expected, "{args:?}");
    }
    assert_eq!(rows(&["orders$snapshots", "--columns", "snapshot_id"]), "1 2");
}

#[test]
fn text_formats_show_every_value() {
    assert_eq!(
        text(&["read", "notes", "--columns", "=text,score,raw"]),
        r#"=text              score  raw
-----------------  -----  ----
=1+1                -1.5  00ff
\u{1b}[2J日本,"\n    NaN  NULL
                    NULL  NULL
(3 rows)
"#
    );
    let lines = text(&["read", "notes", "--format", "jsonl"]);
    let lines: Vec<Json> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let first = json!({"=text": "=1+1", "score": -1.5, "at": "9999-12-31T23:59:59.000000001", "raw": "00ff",
        "tags": [["k", ["1969-12-31", null]]], "any": {"a": [1, 2.5, "x", null]}});
    assert_eq!(lines[0], first);
    assert_eq!([&lines[1]["=text"], &lines[1]["score"]], ["\u{1b}[2J日本,\"\n", "NaN"]);
}

#[test]
fn csv_keeps_null_and_empty_apart_and_escapes_formulas() {
    let args = ["read", "notes", "--columns", "=text,score", "--format", "csv"];
    let rest = "\"\u{1b}[2J日本,\"\"\n\",NaN\n\"\",\n";
    let raw = text(&[&args[..], &["--escape-formulas=false"]].concat());
    assert_eq!(raw, format!("=text,score\n=1+1,-1.5\n{rest}"));
    for flags in [&[][..], &["--escape-formulas"]] {
        let output = command(&[&args[..], flags].concat()).output().unwrap();
        assert_eq!(output.stdout, format!("\"'=text\",score\n\"'=1+1\",-1.5\n{rest}").as_bytes());
        assert!(String::from_utf8(output.stderr).unwrap().contains("before 2 cells"));
    }
}

#[test]
fn arrow_and_parquet_hold_the_same_rows() {
    let arrow = |args: &[&str]| -> Vec<RecordBatch> {
        let stream = bytes(&[&["read", "orders", "--format", "arrow"], args].concat());
        StreamReader::try_new(&stream[..], None).unwrap().map(Result::unwrap).collect()
    };
    let (_folder, path) = scratch("out.parquet");
    assert_eq!(text(&["read", "orders", "--output", &path]), "");
    let parquet = ParquetRecordBatchReaderBuilder::try_new(fs::File::open(path).unwrap()).unwrap().build().unwrap();
    let batches = arrow(&[]);
    let whole = arrow::compute::concat_batches(&batches[0].schema(), &batches).unwrap();
    assert_eq!(parquet.map(Result::unwrap).collect::<Vec<_>>(), [whole]);
    let counted = arrow(&["--columns", ""]);
    assert_eq!((counted.iter().map(RecordBatch::num_rows).sum::<usize>(), counted[0].num_columns()), (3, 0));
}

#[test]
fn a_timestamp_beyond_nanoseconds_names_the_flag_that_reads_it() {
    let (status, message) = failure(&["read", "notes", "--format", "arrow"]);
    assert!(status == 1 && message.ends_with("pass --timestamps micros or struct\n"), "{message}");
    assert!(!bytes(&["read", "notes", "--format", "arrow", "--timestamps", "struct"]).is_empty());
}

#[test]
fn threads_share_the_rows_and_the_limit() {
    let args = ["numbers", "--columns", "n", "--threads", "3", "--memory", "64MiB"];
    let mut numbers: Vec<u32> = rows(&args).split(' ').map(|n| n.parse().unwrap()).collect();
    assert_eq!(rows(&args), rows(&["numbers", "--columns", "n", "--threads", "1"]));
    numbers.sort();
    assert!(numbers.into_iter().eq(0..100_000));
    assert_eq!(rows(&[&args[..], &["--where", "n > 5", "--limit", "30001"]].concat()).split(' ').count(), 30_001);
}

#[test]
fn a_plan_is_cut_into_pieces_on_request() {
    let (_folder, plan) = scratch("plan");
    assert!(text(&["plan", "orders", "--output", &plan]).contains(" 2 splits"));
    assert!(!text(&["plan", "orders", "--output", &plan, "--split-size", "1KiB"]).contains(" 2 splits"));
    assert!(text(&["explain", &plan]).contains("merge, a range of keys"));
    assert_eq!(rows(&[&plan]), rows(&["orders"]));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for format in ["table", "jsonl", "csv", "arrow", "parquet"] {
        let mut command = command(&["read", "numbers", "--threads", "2", "--format", format]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stderr).unwrap()),
            (Some(0), String::new()),
            "{format}"
        );
    }
}

#[test]
fn a_failed_read_leaves_the_old_output() {
    let (folder, table) = scratch("numbers");
    copy(&Path::new(SHOP).join("numbers"), Path::new(&table));
    let lost = first_file(Path::new(&table).join("part=2/bucket-0"));
    fs::remove_file(&lost).unwrap();
    let output = folder.path().join("out.csv");
    fs::write(&output, "old").unwrap();
    let (status, message) = failure(&["read", &table, "--threads", "2", "--output", output.to_str().unwrap()]);
    assert!(status == 1 && message.contains(lost.to_str().unwrap()), "{message}");
    let link = folder.path().join("link.csv");
    std::os::unix::fs::symlink(&output, &link).unwrap();
    assert_eq!(failure(&["read", &table, "--output", link.to_str().unwrap()]).0, 1);
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);

    let (status, message) =
        failure(&["read", &table, "--option", "scan.ignore-lost-files=true", "--output", link.to_str().unwrap()]);
    assert!(status == 0 && message.contains("warning: passing over the file"), "{message}");
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(output).unwrap().lines().count(), 1 + 75_000);
}

#[test]
fn changes_carry_their_kind() {
    let (_folder, plan) = scratch("plan");
    for range in ["incremental-between=1,2", "incremental-between=a,b", "scan.mode=latest-delta"] {
        assert_eq!(rows(&["events", "--option", range, "--columns", "id"]), "+I,61 -D,60");
        text(&["plan", "events", "--option", range, "--columns", "id,rowkind", "--output", &plan]);
        assert_eq!(rows(&[&plan]), "60,-D 61,+I");
    }
    let changes = ["events", "--option", "incremental-between=1,2"];
    assert_eq!(rows(&[&changes[..], &["--columns", "id", "--where", "rowkind = '-D'"]].concat()), "-D,60");
    assert_eq!(rows(&[&changes[..], &["--columns", "id", "--row-kind=false"]].concat()), "60 61");
    let header =
        |range| text(&["read", "events", "--option", range, "--format", "csv"]).lines().next().unwrap().to_owned();
    assert!(header("incremental-between=1,2").starts_with("rowkind,id,"));
    assert_eq!(header("incremental-between=2,2"), header("incremental-between=1,2"));
    assert!(text(&["read", "numbers", "--option", "incremental-between=0,1", "-n", "1"]).starts_with("part "));
    assert!(failure(&["read", "events", "--row-kind"]).1.contains("only to an incremental read"));

    text(&[&["plan"], &changes[..], &["--output", &plan]].concat());
    assert_eq!(rows(&[&plan, "--columns", "id"]), "+I,61 -D,60");
    // A plan from another host, whose descriptor names the table itself.
    let path = format!("{plan}/descriptor.json");
    let mut descriptor: Json = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    descriptor["systemTable"].take();
    descriptor["schema"]["options"] = json!({"bucket": "2"});
    fs::write(path, descriptor.to_string()).unwrap();
    assert_eq!(rows(&[&plan, "--columns", "id"]), "+I,61 -D,60");
}

#[test]
fn an_arrow_pipe_has_the_kinds_of_changes_or_a_warning() {
    let read = ["read", "events", "--option", "incremental-between=a,b", "--format", "arrow"];
    let first_column = |stream: &[u8]| StreamReader::try_new(stream, None).unwrap().schema().field(0).name().clone();
    assert_eq!(first_column(&bytes(&[&read[..], &["--row-kind"]].concat())), "rowkind");
    let (_folder, path) = scratch("changes.arrows");
    text(&[&read[..], &["--output", &path]].concat());
    assert_eq!(first_column(&fs::read(path).unwrap()), "rowkind");
    let output = command(&read).output().unwrap();
    assert_eq!(first_column(&output.stdout), "id");
    assert!(String::from_utf8(output.stderr).unwrap().contains("pass --row-kind"));
}

/// The ids of the rows of `events` that a read gives, in its order.
fn ids(args: &[&str]) -> Vec<u32> {
    let csv = text(&[&["read", "events", "--columns", "id", "--format", "csv"], args].concat());
    csv.lines().skip(1).map(|id| id.parse().unwrap()).collect()
}

#[test]
fn conditions_take_keys_truth_values_and_any_case() {
    let is_web = |id: u32| id % 5 < 3 && id.is_multiple_of(3);
    let cases: [(&str, &dyn Fn(u32) -> bool); 13] = [
        ("props['src'] = 'web'", &is_web),
        ("PROPS['src'] <> 'web'", &|id| id % 5 < 3 && !is_web(id)),
        ("props['src'] IS NULL", &|id| id % 5 >= 3),
        ("props['src'] = 'web' AND id > 30", &|id| is_web(id) && id > 30),
        ("props['other'] = 'it''s' OR props IS NULL", &|id| (id % 5 == 3 && id % 3 == 2) || id % 5 == 4),
        ("props['src'] = 'web' OR at > '1970-01-01 00:00:07.5'", &|id| is_web(id) || (id % 9 == 8 && id % 11 != 10)),
        ("props['none'] = '' OR price = -1 OR day = '1969-12-31'", &|id| id % 20 == 0 || id % 8 == 1),
        ("(props['src'] = 'web') IS NOT TRUE", &|id| !is_web(id)),
        ("paid IS TRUE", &|id| id % 3 == 0),
        ("Paid IS FALSE", &|id| id % 3 == 1),
        ("paid IS NOT TRUE", &|id| id % 3 != 0),
        ("NOT paid IS NOT FALSE", &|id| id % 3 == 1),
        ("(paid OR name = 'n1') IS NOT FALSE", &|id| id % 3 != 1 || id % 4 == 3 || id % 12 == 1),
    ];
    for (condition, passes) in cases {
        let expected: Vec<u32> = (0..60).chain([61]).filter(|id| passes(*id)).collect();
        let mut got = ids(&["--where", condition]);
        assert_eq!(ids(&["--where", condition, "--limit", "3"]), got[..3], "{condition}");
        got.sort();
        assert_eq!(got, expected, "{condition}");
        assert_eq!(text(&["count", "events", "--where", condition]), format!("{}\n", expected.len()), "{condition}");
    }
    assert_eq!(
        rows(&["notes", "--columns", "score", "--where", "array_contains(tags['k'], DATE '1969-12-31')"]),
        "-1.5"
    );
    let (_folder, plan) = scratch("plan");
    assert_eq!(failure(&["plan", "events", "--where", "props['src'] = 'web'", "--output", &plan]).0, 3);
}

#[test]
fn columns_take_a_star_keys_and_any_case() {
    assert_eq!(text(&["read", "orders", "--columns", "*"]), text(&["read", "orders"]));
    let read =
        |columns| text(&["read", "events", "-c", columns, "-w", "props['src'] = 'app' AND id = 1", "-f", "jsonl"]);
    assert_eq!(read("ID,Props['src'],props['a,b']"), "{\"id\":1,\"props\":{\"src\":\"app\",\"a,b\":null}}\n");
    assert_eq!(read("props"), "{\"props\":[[\"src\",\"app\"]]}\n");
}

#[test]
fn an_order_gives_the_first_rows() {
    for (order, condition, expected) in [
        ("id DESC", "true", [61, 59, 58]),
        ("score DESC, id", "true", [1, 8, 15]),
        ("score, id desc", "true", [56, 49, 42]),
        ("score NULLS LAST, id", "id < 8", [5, 2, 3]),
        ("price DESC, AT, id", "true", [27, 47, 7]),
        ("props['src'] DESC, day NULLS LAST, id", "true", [0, 57, 42]),
        ("id DESC", "props['src'] = 'app'", [61, 55, 52]),
    ] {
        assert_eq!(ids(&["--order-by", order, "--where", condition, "--limit", "3"]), expected, "{order}");
    }
    let args = ["read", "numbers", "--order-by", "n DESC", "--limit", "9000", "--columns", "n", "--format", "csv"];
    assert!(text(&args).lines().skip(1).map(|n| n.parse::<u32>().unwrap()).eq((91_000..100_000).rev()));
    assert_eq!(
        rows(&["orders", "--order-by", "address.zip DESC", "-n", "1", "-c", "address.city"]),
        r#""{""city"":""city 4""}""#
    );
    for (args, words) in [
        (&["orders", "--order-by", "id"][..], "--limit"),
        (&["orders", "--order-by", "address", "-n", "1"], "has no order"),
        (&["orders", "--order-by", "id dsc", "-n", "1"], "did you mean"),
        (&["orders", "--order-by", "totl", "-n", "1"], "did you mean \"total\"?"),
        (&["numbers", "--order-by", "n", "-n", "100000", "--memory", "2MiB"], "first rows of the order"),
    ] {
        let (status, message) = failure(&[&["read"], args].concat());
        assert!(status != 0 && message.contains(words), "{args:?}: {message}");
    }
}

#[test]
fn count_is_the_number_of_rows_that_a_read_gives() {
    for (args, expected) in [
        (&["numbers", "--threads", "3"][..], "100000"),
        (&["numbers", "--where", "n >= 99990"], "10"),
        (&["numbers", "--limit", "7"], "7"),
        (&["orders"], "3"),
        (&["orders", "--where", "id = 2"], "0"),
        (&["orders$snapshots"], "2"),
        (&["events", "--option", "incremental-between=a,b"], "2"),
    ] {
        assert_eq!(text(&[&["count"], args].concat()).trim_end(), expected, "{args:?}");
    }
}

#[test]
fn json_is_one_array() {
    let parsed =
        |args: &[&str]| serde_json::from_str::<Json>(&text(&[&["read", "--format", "json"], args].concat())).unwrap();
    assert_eq!(parsed(&["orders", "--where", "id = 2"]), json!([]));
    assert_eq!(parsed(&["orders", "--where", "id = 3", "--columns", "id"]), json!([{"id": 3}]));
    assert_eq!(parsed(&["numbers", "--where", "n > 20000 AND n <= 30000"]).as_array().unwrap().len(), 10_000);
}

#[test]
fn a_warehouse_names_its_tables() {
    for (args, expected) in [
        (&["shop.orders", "--warehouse", ".."][..], "1 3 4"),
        (&["`shop`.`orders`", "--catalog", "warehouse=../", "--catalog", "metastore=filesystem"], "1 3 4"),
        (&["shop.orders$branch_fix$audit_log", "--warehouse", "file:.."], "1 2 3"),
    ] {
        assert_eq!(rows(&[args, &["--columns", "id"]].concat()), expected, "{args:?}");
    }
    for (args, words) in [
        (&["shop.order", "--warehouse", ".."][..], "did you mean \"orders\"?"),
        (&["orders", "--warehouse", ".."], "DATABASE.TABLE"),
        (&["acme.orders_2025"], "needs a warehouse or a catalog"),
        (&["shop.orders", "--catalog", "warehose=.."], "did you mean \"warehouse\"?"),
        (&["shop.orders", "--warehouse", "..", "--catalog", "metastore=hive"], "\"hive\" is not supported"),
        (&["shop.orders", "--warehouse", "..", "--catalog", "token=abcdefgh"], "needs a REST catalog"),
    ] {
        let (status, message) = failure(&[&["read"], args].concat());
        assert!(status != 0 && message.contains(words), "{args:?}: {message}");
    }
}

#[test]
fn a_quoted_tilde_is_the_home_folder() {
    let (home, table) = scratch("orders");
    copy(&Path::new(SHOP).join("orders"), Path::new(&table));
    for args in [&["plan", "~/orders", "--output", "~/plan"][..], &["read", "~/plan", "-c", "id", "-o", "~/ids.csv"]] {
        assert!(command(args).env("HOME", home.path()).output().unwrap().status.success(), "{args:?}");
    }
    assert_eq!(fs::read_to_string(home.path().join("ids.csv")).unwrap().lines().count(), 4);
}

#[test]
fn a_split_may_be_in_base64() {
    let (_folder, plan) = scratch("plan");
    text(&["plan", "orders", "--output", &plan]);
    let [first, second] = [1, 2].map(|number| fs::read(format!("{plan}/split-{number}-of-2.bin")).unwrap());
    let (file, plain) = (format!("{plan}/split-1-of-2.bin"), STANDARD.encode(&first));
    let expected = rows(&[&plan, "--split", &file]);
    assert_eq!(rows(&[&plan, "--split", &URL_SAFE_NO_PAD.encode(&first)]), expected);
    let wrapped = plain.as_bytes().chunks(76).collect::<Vec<_>>().join(&b"\r\n"[..]);
    for logged in [format!("{plain}\n").into_bytes(), format!("\u{feff}\"{plain}\"").into_bytes(), wrapped] {
        fs::write(&file, logged).unwrap();
        assert_eq!(rows(&[&plan, "--split", &file]), expected);
    }
    fs::write(&file, format!("{plain}\n{}\n", STANDARD.encode(second))).unwrap();
    assert_eq!(rows(&[&plan, "--split", &file]), rows(&["orders"]));
}

#[test]
fn an_option_that_would_not_do_what_it_says_is_refused() {
    for (flag, option, words) in [
        ("--option", "scan.snapshot_id=1", r#"did you mean "scan.snapshot-id"?"#),
        ("--option", "snapshot-id=1", r#"did you mean "scan.snapshot-id"?"#),
        ("--option", "versionAsOf=1", r#"did you mean "scan.version"?"#),
        ("--option", "scan.tag=first", r#"did you mean "scan.tag-name"?"#),
        ("--option", "scan.partitions=region=east", "give a condition"),
        ("--option", "scan.bounded.watermark=1", "has no effect"),
        ("--option", "incremental-betwen=1,2", r#"did you mean "incremental-between"?"#),
        ("--option", "deletion-vectors.enabled=true", "cannot be set for a read"),
        ("--storage", "scan.snapshot-id=1", "no storage option, but a table option"),
        ("--storage", "versionAsOf=1", "no storage option"),
        ("--option", "incremental-between-scan-mode=diff", "no effect without incremental-between"),
        ("--option", "write-only=true", "has no effect"),
        ("--catalog", "scan.snapshot-id=1", "has no effect"),
    ] {
        let (status, message) = failure(&["read", "orders", flag, option]);
        assert!(status == 2 && message.contains(words), "{option}: {message}");
    }
}

#[test]
fn an_output_has_the_format_that_its_name_says() {
    for (name, start) in [("o.pq", "PAR1"), ("o.arrow", "ARROW1"), ("o.FEATHER", "ARROW1"), ("o.txt", "region ")] {
        let (_folder, path) = scratch(name);
        text(&["read", "orders", "--output", &path]);
        assert!(fs::read(path).unwrap().starts_with(start.as_bytes()), "{name}");
    }
    for name in ["o.csv.gz", "o.tsv", "o.xlsx", "o.orc"] {
        let (_folder, path) = scratch(name);
        assert!(failure(&["read", "orders", "--output", &path]).0 == 2 && !Path::new(&path).exists(), "{name}");
    }
}

#[test]
fn the_arrow_stream_of_a_failed_read_is_not_complete() {
    let output = command(&["read", "notes", "--format", "arrow"]).output().unwrap();
    assert!(StreamReader::try_new(&output.stdout[..], None).unwrap().any(|batch| batch.is_err()));
}

#[test]
fn the_zone_is_the_one_that_a_jvm_would_take() {
    let (_folder, plan) = scratch("plan");
    for (setting, zone, warns) in [
        ("Asia/Shanghai", "Asia/Shanghai", false),
        ("posix/Asia/Shanghai", "Asia/Shanghai", false),
        (":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo", false),
        ("CST-8", "GMT+08:00", false),
        ("GMT+3:30", "GMT-03:30", false),
        ("", "UTC", false),
        ("Atlantis/Harbour", "UTC", true),
    ] {
        let output = command(&["plan", "orders", "--output", &plan]).env("TZ", setting).output().unwrap();
        let descriptor: Json = serde_json::from_slice(&fs::read(format!("{plan}/descriptor.json")).unwrap()).unwrap();
        assert_eq!((&descriptor["timeZone"], !output.stderr.is_empty()), (&json!(zone), warns), "{setting}");
    }
}

#[test]
fn every_spelling_of_a_path_finds_the_table() {
    let (_folder, table) = scratch("my $table");
    copy(&Path::new(SHOP).join("orders"), Path::new(&table));
    let escaped = format!("file://{}", table.replace(' ', "%20"));
    for path in
        [&table, &format!("{table}//"), &format!("file:{table}"), &escaped, "file:orders", "../shop.db/./orders/"]
    {
        assert_eq!(rows(&[path, "--columns", "id"]), "1 3 4", "{path}");
        assert_eq!(rows(&[&format!("{path}$tags"), "--columns", "tag_name"]), "first", "{path}");
    }
}

#[test]
fn a_mistake_is_named_with_its_near_match() {
    for (args, expected) in [
        (&["order"][..], "order does not exist; did you mean \"orders\"?"),
        (&["../shop/orders"], "did you mean \"shop.db\"?"),
        (&["."], "shop.db/notes\n"),
        (&[".."], "warehouse/shop.db/orders\n"),
        (&["orders/manifest"], "not a Paimon table"),
        (&["orders$snapshot"], "\"snapshot\"; did you mean \"snapshots\"?"),
        (&["orders", "--columns", "address.cty"], "\"cty\"; did you mean \"city\"?"),
        (&["orders", "--where", "totl > 1"], "\"totl\"; did you mean \"total\"?"),
        (&["orders", "--where", "id = 'x'"], "column \"id\": \"x\" is not a value of type INT"),
        (&["orders", "--tag", "frist"], "did you mean \"first\"?"),
        (&["orders", "--snapshot", "1", "--option", "scan.snapshot-id=2"], "given both"),
        (&["orders", "--option", "scan.version=1", "--option", "scan.version=2"], "twice"),
        (&["orders", "--memory", "lots"], "such as 64MiB"),
        (&["orders", "--memory", "1k"], "raise the budget"),
        (&["orders", "--time-zone", "Mars"], "\"Mars\" is unknown"),
        (&["orders", "--escape-formulas"], "only to --format csv"),
        (&["orders", "--output", "no/such.csv"], "no/such.csv: "),
        (&["orders/snapshot/LATEST"], "neither a table's folder nor a descriptor"),
        (&["\u{1b}[2J"], "\\u{1b}[2J does not exist"),
        (&[""], "empty"),
    ] {
        let (status, message) = failure(&[&["read"], args].concat());
        assert!((1..=3).contains(&status) && message.contains(expected), "{args:?}: {message}");
    }
}

#[test]
fn a_dumped_scan_is_replayed_with_its_own_filter_and_budget() {
    let (folder, plan) = scratch("plan");
    text(&["plan", "orders", "--output", &plan]);
    let read = |name: &str| fs::read(format!("{plan}/{name}")).unwrap();
    let (descriptor, splits) = (read("descriptor.json"), [read("split-1-of-2.bin"), read("split-2-of-2.bin")]);
    let dumps = folder.path().join("dumps");
    let dump = |memory: usize| {
        let options = json!({"filter": {"op": "gt", "column": "id", "value": 1}, "memoryBytes": memory,
            "dumpFolder": dumps.join(memory.to_string())});
        let options = paimon_scan_scan::ScanOptions::parse(options.to_string().as_bytes()).unwrap();
        paimon_scan_scan::Reader::new(&descriptor).unwrap().open(&splits, &Default::default(), options).unwrap();
        dumps.join(memory.to_string()).read_dir().unwrap().next().unwrap().unwrap().path().display().to_string()
    };
    let (expected, starved) = (rows(&["orders", "--where", "id > 1"]), dump(100));
    assert_eq!(rows(&[&dump(64 << 20)]), expected);
    assert!(failure(&["read", &starved]).1.contains("budget of 100 "));
    assert_eq!(rows(&[&starved, "--memory", "64MiB"]), expected);
}

#[test]
fn a_saved_plan_reads_the_same_from_any_editor() {
    let (_folder, plan) = scratch("plan");
    assert!(text(&["plan", "numbers", "--output", &plan]).contains("4 splits"));
    text(&["plan", "orders", "--snapshot", "1", "--where", "id > 1", "--output", &plan]);
    let descriptor = format!("{plan}/descriptor.json");
    let edited = format!("\u{feff}{}", fs::read_to_string(&descriptor).unwrap().replace('\n', "\r\n"));
    fs::write(&descriptor, edited).unwrap();
    assert_eq!(rows(&[&plan]), rows(&["orders", "--snapshot", "1", "--where", "id > 1"]));
    assert_eq!(rows(&[&descriptor, "--columns", "id", "--where", "id < 3"]), "2");

    let splits = [1, 2].map(|number| format!("{plan}/split-{number}-of-2.bin"));
    let mut parts = splits.each_ref().map(|split| rows(&[&descriptor, "--columns", "id", "--split", split]));
    parts.sort();
    assert_eq!(parts, ["2", "3"]);
    assert!(failure(&["read", &plan, "--snapshot", "2"]).1.contains("plan again"));
    fs::remove_file(&splits[1]).unwrap();
    assert!(failure(&["read", &plan]).1.contains("split-2-of-2.bin"));

    text(&["plan", "orders", "--where", "region = 'north'", "--limit", "1", "--output", &plan]);
    assert_eq!(rows(&[&plan]), "");
    assert!(failure(&["read", &plan, "--where", "id = 1"]).1.contains("plan again"));
    fs::write(format!("{plan}/mine.txt"), "").unwrap();
    assert!(failure(&["plan", "orders", "--output", &plan]).1.contains("\"mine.txt\""));
}

#[test]
fn a_secret_in_the_wrong_place_is_not_echoed() {
    // No store is reached: each is refused first, and no command has credentials.
    for line in [
        "read|orders|s3.secret-key=hush/a=",
        "read|orders|hush",
        "read|orders|--storage|s3.secret-key|hush",
        "read|orders|--storage|s3.secret-key=|hush",
        "read|orders|--s3.secret-key=hush",
        "read|orders|--secret-key|hush",
        "read|s3.secret-key=hush//a/",
        "s3.secret-key=hush|read|orders",
        "read|orders|--memory|AWS_SECRET_ACCESS_KEY=hush",
        "read|orders|--format|fs.azure.sas.c.a=hush",
        "read|orders|--columns|s3.access-key=hush,s3.secret-key=hush\"2",
        "read|orders|--where|s3.session-token=hush",
        "read|orders|--tag|s3.secret-key: hush",
        "read|s3://b/t|--storage|s3.secret-key hush=a",
        "read|abfss://c@a.dfs.core.windows.test/t?sv=1&sig=hush",
        "read|https://127.0.0.1:1/t?X-Amz-Signature=hush",
        "read|s3://id:hush@b/t",
        "read|orders|https://127.0.0.1:1/t?sig=hush",
        "read|orders|--limit|secret-key=hush",
        "read|orders|--limit|password=hush",
        "read|azure.key=hush",
        "read|orders|token=hush",
        "read|orders|--limit|header.X-Key=hush",
        "read|shop.orders|--catalog|uri=http://me:hush@127.0.0.1:1",
        "read|shop.orders|--catalog|uri=127.0.0.1:1|--catalog|token=hush\n2",
        "read|s3.secret-key=hush$x",
        "read|s3://id:12/hush@b/t",
        "read|s3://id:x@hush@b/t",
        "read|s3://id:x'hush@b/t",
        "read|s3:/id:hush@b/t",
        "read|file:/t?sig=hush",
        "read|b/t?sv=1&sig=hush",
    ] {
        let (status, message) = failure(&line.split('|').collect::<Vec<_>>());
        assert!(status != 0 && !message.is_empty() && !message.contains("hush"), "{line}: {message}");
    }
    assert!(failure(&["read", "orders", "--where", "auth_token = 'visible'"]).1.contains("auth_token"));
    assert!(failure(&["read", "orders", "--colums", "a"]).1.contains("--colums"));
}

#[test]
fn secrets_reach_no_plan_and_no_message() {
    let (_folder, plan) = scratch("plan");
    let secrets = ["--option", "s3.secret-key=hush", "--option", "fs.azure.sas=hush", "--storage", "s3.token=hush"];
    text(&[&["plan", "orders", "--output", &plan], &secrets[..]].concat());
    assert!(!fs::read_to_string(format!("{plan}/descriptor.json")).unwrap().contains("hush"));

    let (_copy, table) = scratch("orders");
    copy(&Path::new(SHOP).join("orders"), Path::new(&table));
    for schema in fs::read_dir(format!("{table}/schema")).unwrap().map(|entry| entry.unwrap().path()) {
        let mut json: Json = serde_json::from_slice(&fs::read(&schema).unwrap()).unwrap();
        for key in [
            "fs.azure.sas.box.acme",
            "kafka.sasl.jaas.config",
            "fs.s3a.encryption.key",
            "paimon-scan.storage.azure.sas",
        ] {
            json["options"][key] = json!("hush");
        }
        fs::write(schema, json.to_string()).unwrap();
    }
    text(&["plan", &table, "--output", &plan]);
    let path = format!("{plan}/descriptor.json");
    let mut descriptor: Json = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert!(!descriptor.to_string().contains("hush") && !text(&["schema", &table]).contains("hush"));

    descriptor["location"] = json!("file://key:be/hush@localhost/orders");
    fs::write(path, descriptor.to_string()).unwrap();
    let (status, message) = failure(&["read", &plan, "--columns", "absent"]);
    assert!(status == 2 && !message.contains("hush"), "{message}");
    let (status, message) = failure(&["read", "orders", "--storage", "hush"]);
    assert!(status == 2 && !message.contains("hush"), "{message}");
}

#[test]
fn explain_shows_runs_pruning_and_refusals() {
    let explained = text(&["explain", "orders", "--where", "region = 'east'"]);
    assert!(explained.contains("Snapshot:   2") && explained.contains("1 file by partition"), "{explained}");
    let by_value = text(&["explain", "orders", "--where", "total > 0"]);
    assert!(by_value.contains("In merges:  keys are skipped by total"), "{by_value}");
    let last: Vec<&str> = explained.lines().last().unwrap().split_whitespace().collect();
    assert_eq!((&last[..4], &last[6..]), (&["1", "region=east", "0", "2"][..], &["5", "2", "merge"][..]));

    let (_folder, plan) = scratch("plan");
    text(&["plan", "orders", "--output", &plan]);
    fs::write(format!("{plan}/split-2-of-2.bin"), "SPLIT_V9 from a later release").unwrap();
    let output = command(&["explain", &plan]).output().unwrap();
    let explained = String::from_utf8(output.stdout).unwrap();
    assert!(explained.contains("Split 2 is unreadable: ") && !explained.contains("Split 1 is"), "{explained}");
    assert_eq!(output.status.code(), Some(3));
    assert_eq!(command(&["read", &plan, "--format", "csv"]).output().unwrap().stdout, b"");
}

#[test]
fn schema_shows_columns_and_keys() {
    let shown = text(&["schema", "orders"]);
    assert!(shown.contains("total    DECIMAL(10, 2)") && shown.contains("Primary key:     region, id"), "{shown}");
    let json = |table| serde_json::from_str::<Json>(&text(&["schema", table, "--json"])).unwrap();
    assert_eq!(json("orders")["columns"][2], json!({"name": "total", "type": "DECIMAL(10, 2)", "comment": "with tax"}));
    assert_eq!(json("orders$binlog")["columns"][2]["type"], "ARRAY<INT>");
    assert_eq!(json("orders$snapshots")["columns"][0]["name"], "snapshot_id");
}

#[test]
fn every_help_has_examples() {
    for args in [&[][..], &["read"], &["count"], &["schema"], &["plan"], &["explain"]] {
        assert!(text(&[args, &["--help"]].concat()).contains("Examples:\n  paimon-scan "), "{args:?}");
    }
}
