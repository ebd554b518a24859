//! A failure has the right kind, names the file and keeps secrets.

use std::{fs, thread};

use paimon_scan_error::{Kind, Result};
use paimon_scan_resources::Counter;

use crate::server::{Answer, PATH, Server};
use crate::{await_release, eventually, random_bytes};

#[track_caller]
fn assert_fails<T>(result: Result<T>, kind: Kind, words: &[&str]) -> String {
    let error = result.map(drop).unwrap_err();
    assert!(error.kind() == kind && words.iter().all(|word| error.to_string().contains(word)), "{error:?}");
    error.to_string()
}

#[test]
fn missing_short_and_oversized_reads_name_the_file() {
    let data = random_bytes(2 << 20);
    let size = data.len() as u64;
    let (server, local) = (Server::start(&data), tempfile::NamedTempFile::new().unwrap());
    fs::write(&local, &data).unwrap();
    let io = server.io(1 << 20);
    for path in [PATH, local.path().to_str().unwrap()] {
        let read = |path: &str, size, range| io.open(path, Some(size))?.read(range);
        assert_fails(read(&format!("{path}x"), size, 0..8), Kind::NotFound, &[path]);
        assert_fails(io.read_all(&format!("{path}x")), Kind::NotFound, &[path]);
        assert_fails(read(path, size + 100, 0..8), Kind::Corrupt, &[path, "truncated"]);
        assert_fails(read(path, size + 100, size + 92..size + 100), Kind::Corrupt, &[path, "truncated"]);
        assert_fails(read(path, size - 1, 0..8), Kind::Corrupt, &[path, "too long"]);
        assert_fails(read(path, size, 8..u64::MAX), Kind::Corrupt, &[path]);
        assert_fails(read(path, size, 0..size), Kind::Memory, &[path, "budget"]);
        assert_fails(io.read_all(path), Kind::Memory, &[path, "budget"]);
        let file = io.open(path, None).unwrap();
        assert_fails(file.reader(0..10).take(11), Kind::Corrupt, &[path]);
        assert_fails(file.reader(size - 1..size + 1).take(1), Kind::Corrupt, &[path]);
    }
    await_release(io.resources());
}

#[test]
fn a_server_error_is_retried_and_a_cut_body_resumed() {
    let data = random_bytes(500_000);
    let server = Server::start(&data);
    server.answer_next(Answer::Status(503, ""));
    server.answer_next(Answer::CutBody);
    assert!(server.io(1 << 20).open(PATH, Some(500_000)).unwrap().read(7..400_000).unwrap() == data[7..400_000]);
    assert_eq!(server.requests().len(), 3);

    server.answer_next(Answer::Status(500, "<Code>InternalError</Code>"));
    assert_fails(server.io_with(100, &[("s3.retry.limit", "0")]).read_all(PATH), Kind::Io, &[PATH, "InternalError"]);
}

#[test]
fn a_stall_times_out_and_the_read_goes_on_from_its_last_byte() {
    let data = random_bytes(400_000);
    let server = Server::start(&data);
    // More cuts than retries are allowed: each brings bytes, so the count starts anew.
    [Answer::Stall, Answer::StallInBody].into_iter().for_each(|answer| server.answer_next(answer));
    (0..8).for_each(|_| server.answer_next(Answer::CutBody));
    let io = server.io_with(1 << 20, &[("io.stall-timeout-ms", "1000"), ("io.retries", "5")]);
    assert!(io.read_all(PATH).unwrap() == data);
    assert_eq!(io.resources().count(Counter::BytesRead), 400_000);
    assert!(io.resources().count(Counter::Retries) >= 10);
    assert!(server.requests().iter().any(|request| request.contains("range: bytes=200000-399999")));

    server.answer_next(Answer::Stall);
    let io = server.io_with(100, &[("io.stall-timeout-ms", "20"), ("io.retries", "0")]);
    assert_fails(io.read_all(PATH), Kind::Io, &[PATH, "sent nothing for 20 ms"]);
    assert_fails(server.io_with(100, &[("io.retries", "x")]).check(PATH), Kind::Invalid, &["io.retries"]);
}

#[test]
fn an_azure_signature_is_not_shown() {
    let server = Server::start(b"");
    let options = [("azure.endpoint", &*server.endpoint), ("azure.sas-token", "sv=1&sig=hush"), ("io.retries", "0")];
    let io = paimon_scan_io::FileIo::new(&crate::options(&options), paimon_scan_resources::Resources::new(100));
    server.answer_next(Answer::Status(403, "<Code>AuthenticationFailed</Code> sig=hush"));
    let text = assert_fails(io.read_all("abfss://c@a.dfs.core.windows.net/f"), Kind::Denied, &["AuthenticationFailed"]);
    assert!(server.requests()[0].contains("sig=hush") && !text.contains("hush"), "{text}");
}

#[test]
fn a_refusal_does_not_repeat_what_the_store_echoes() {
    let server = Server::start(b"abc");
    let io = server.io_with(100, &[("s3.session-token", "the-token")]);
    let echo = "<Error><Code>SignatureDoesNotMatch</Code><Request>the-id the-token</Request></Error>";
    server.answer_next(Answer::Status(403, echo));
    server.answer_next(Answer::Status(403, echo));
    let read = assert_fails(io.read_all(PATH), Kind::Denied, &[PATH, "SignatureDoesNotMatch"]);
    let listing = assert_fails(io.list("s3://bucket/t"), Kind::Denied, &["s3://bucket/t"]);
    assert!(server.requests()[0].contains("x-amz-security-token: the-token"));
    assert!(!format!("{read} {listing} {io:?}").contains("the-"));
}

#[test]
fn a_cancel_ends_a_stalled_wait_and_frees_the_prefetch() {
    let server = Server::start(&random_bytes(4 << 20));
    server.answer_next(Answer::Stall);
    server.answer_next(Answer::Stall);
    let io = server.io(256 << 20);
    let file = io.open(PATH, Some(4 << 20)).unwrap();
    file.prefetch(&[0..1_000, 3_000_000..3_001_000]);
    assert_eq!(io.resources().memory_used(), 2_000);
    let waiting = thread::spawn(move || file.read(0..1_000));
    eventually(|| server.requests().len() == 2);
    io.resources().cancel();
    assert_fails(waiting.join().unwrap(), Kind::Cancelled, &[]);
    await_release(io.resources());
}

#[test]
fn the_check_refuses_paths_that_no_store_serves() {
    let server = Server::start(b"");
    let io = server.io(0);
    for (path, word) in [("ftp://h/t", "'ftp'"), ("file://h/t", "host"), ("s3:///t", "bucket"), ("s3://b/../t", "..")] {
        assert_fails(io.check(path), Kind::Unsupported, &[path, word]);
    }
    assert!(!assert_fails(io.check("s3://id:se/cret@b/t"), Kind::Unsupported, &["b/t"]).contains("cret"));
    for path in ["s3://b/t", "s3a://b/p=1:2@3", "S3N://b", "/t", "t/p=1:2"] {
        io.check(path).unwrap();
    }
    assert!(server.requests().is_empty());
}
