//! Every way of reading gives the file's bytes, within the budget and in few requests.

use std::fs;
use std::ops::Range;

use fastrand::Rng;
use paimon_scan_io::{File, FileIo, StorageOptions};
use paimon_scan_resources::{Counter, Resources};

use crate::server::{Answer, PATH, Server};
use crate::{await_release, random_bytes};

fn local_io(memory_bytes: usize) -> FileIo {
    FileIo::new(&StorageOptions::default(), Resources::new(memory_bytes))
}

fn part(data: &[u8], range: Range<u64>) -> &[u8] {
    &data[range.start as usize..range.end as usize]
}

fn read_at_random(file: &File, data: &[u8], rng: &mut Rng) {
    let mut cuts: Vec<_> = (0..8).map(|_| rng.u64(0..=file.size())).collect();
    cuts.sort_unstable();
    let ranges: Vec<_> = cuts.chunks(2).map(|pair| pair[0]..pair[1]).collect();
    if rng.bool() {
        file.prefetch(&ranges);
    }
    let mut readers: Vec<_> = ranges.iter().map(|range| file.reader(range.clone())).collect();
    while !readers.is_empty() {
        let index = rng.usize(..readers.len());
        let reader = &mut readers[index];
        let (at, most) = (reader.position(), 1 << rng.u32(..18));
        let length = rng.u64(..=most).min(reader.remaining());
        match rng.u8(..4) {
            0 => reader.skip(length),
            1 => assert!(file.read(at..at + length).unwrap() == part(data, at..at + length)),
            2 => assert!(reader.take(length as usize).unwrap() == part(data, at..at + length)),
            _ => {
                let remaining = reader.remaining();
                let seen = reader.peek(most as usize).unwrap();
                assert!((most.min(remaining)..=remaining).contains(&(seen.len() as u64)));
                assert!(seen == part(data, at..at + seen.len() as u64));
            }
        }
        readers.retain(|reader| reader.remaining() > 0);
    }
}

#[test]
fn any_mix_of_reads_hints_and_skips_gives_the_files_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let local = folder.path().join("p=1%3A2").display().to_string();
    let mut rng = Rng::with_seed(7);
    for size in [0, 1, 5_000, 300_000, 3_000_000] {
        let data = random_bytes(size);
        let server = Server::start(&data);
        fs::write(&local, &data).unwrap();
        for (budget, crowded) in [(4 << 20, true), (4 << 20, false), (256 << 20, false)] {
            for (io, path) in [(local_io(budget), &*local), (server.io(budget), PATH)] {
                let others = crowded.then(|| io.resources().reserve_spare(budget / 2).unwrap());
                for _ in 0..6 {
                    read_at_random(&io.open(path, rng.bool().then_some(size as u64)).unwrap(), &data, &mut rng);
                }
                drop(others);
                await_release(io.resources());
                assert!(io.read_all(path).unwrap() == data);
            }
        }
    }
}

#[test]
fn a_long_range_is_read_once_under_a_small_budget() {
    let data = random_bytes(8 << 20);
    let server = Server::start(&data);
    let local = tempfile::NamedTempFile::new().unwrap();
    fs::write(&local, &data).unwrap();
    for (io, path) in [(local_io(512 << 10), local.path().to_str().unwrap()), (server.io(512 << 10), PATH)] {
        let mut reader = io.open(path, None).unwrap().reader(0..data.len() as u64);
        for page in data.chunks(10_000) {
            assert!(reader.take(page.len()).unwrap() == page);
        }
        assert_eq!(io.resources().count(Counter::BytesRead), data.len() as u64);
        assert!(io.resources().count(Counter::Requests) < 260);
    }
}

#[test]
fn a_small_file_takes_one_request() {
    let data = random_bytes(200_000);
    let server = Server::start(&data);
    let file = server.io(256 << 20).open(PATH, Some(200_000)).unwrap();
    assert_eq!(file.read(199_992..200_000).unwrap(), data[199_992..]);
    read_at_random(&file, &data, &mut Rng::with_seed(1));
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn neighbouring_hints_share_a_request_that_is_freed_once_read() {
    let data = random_bytes(4 << 20);
    let server = Server::start(&data);
    let io = server.io(256 << 20);
    let file = io.open(PATH, Some(4 << 20)).unwrap();
    let ranges = [5_000..9_000, 100..4_000, 3_000_000..3_000_500];
    file.prefetch(&ranges);
    for range in ranges {
        assert_eq!(file.read(range.clone()).unwrap(), part(&data, range));
    }
    assert_eq!(server.requests().len(), 2);
    await_release(io.resources());
}

#[test]
fn scans_share_a_client_only_if_their_credentials_are_equal() {
    let server = Server::start(b"abc");
    for _ in 0..20 {
        assert_eq!(server.io_with(100, &[("unrelated", "x")]).read_all(PATH).unwrap(), b"abc"[..]);
    }
    let shared = server.seen.lock().unwrap().connections;
    assert!(shared < 10, "{shared} connections");
    server.io_with(100, &[("s3.access-key", "other-id")]).read_all(PATH).unwrap();
    assert_eq!(server.seen.lock().unwrap().connections, shared + 1);
    assert!(server.requests()[20].contains("Credential=other-id/"));
}

#[test]
fn an_anonymous_read_is_not_signed() {
    let server = Server::start(b"abc");
    assert_eq!(server.io_with(100, &[("s3.anonymous", "true")]).read_all(PATH).unwrap(), b"abc"[..]);
    assert!(!server.requests()[0].contains("authorization"));
}

#[test]
fn a_local_folder_is_listed_under_every_spelling() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("b%20")).unwrap();
    fs::write(folder.path().join("a"), "123").unwrap();
    let io = local_io(100);
    for prefix in ["", "file:", "file://", "FILE://localhost"] {
        let path = format!("{prefix}{}", folder.path().display());
        let entries = io.list(&path).unwrap();
        let entries: Vec<_> = entries.iter().map(|e| (&*e.name, e.is_folder, e.size)).collect();
        assert_eq!(entries, [("a", false, 3), ("b%20", true, 0)]);
        assert!(io.exists(&format!("{path}/b%20")).unwrap() && !io.exists(&format!("{path}/a/b")).unwrap());
        assert!(io.list(&format!("{path}/none")).unwrap().is_empty());
    }
}

#[test]
fn a_remote_folder_is_listed_without_its_marker() {
    const LISTING: &str = "<ListBucketResult><CommonPrefixes><Prefix>t/a=1%3A2/</Prefix></CommonPrefixes>\
        <Contents><Key>t/</Key><Size>0</Size><LastModified>1970-01-01T00:00:01Z</LastModified></Contents>\
        <Contents><Key>t/b</Key><Size>3</Size><LastModified>1970-01-01T00:00:02Z</LastModified></Contents>\
        </ListBucketResult>";
    let server = Server::start(b"");
    let io = server.io(100);
    server.answer_next(Answer::Status(200, LISTING));
    let entries = io.list("s3://bucket/t/").unwrap();
    let entries: Vec<_> = entries.iter().map(|e| (&*e.name, e.is_folder, e.size, e.modified_millis)).collect();
    assert_eq!(entries, [("a=1%3A2", true, 0, 0), ("b", false, 3, 2_000)]);

    assert!(io.exists(PATH).unwrap());
    for (listing, exists) in [(LISTING, true), ("<ListBucketResult/>", false)] {
        server.answer_next(Answer::Status(404, ""));
        server.answer_next(Answer::Status(200, listing));
        assert_eq!(io.exists("s3://bucket/t").unwrap(), exists);
    }
}

#[test]
fn a_hinted_range_longer_than_the_window_is_fetched_once_and_held_once() {
    let data = random_bytes(4 << 20);
    let server = Server::start(&data);
    let io = server.io(4 << 20);
    let (file, range) = (io.open(PATH, Some(4 << 20)).unwrap(), 9..3_000_009);
    file.prefetch(std::slice::from_ref(&range));
    assert!(file.read(range.clone()).unwrap() == part(&data, range));
    assert_eq!(io.resources().count(Counter::BytesRead), 3_000_000);
    await_release(io.resources());
}

#[test]
fn a_slice_reads_as_a_file_of_its_own() {
    let (data, local) = (random_bytes(3_000_000), tempfile::NamedTempFile::new().unwrap());
    let (server, mut rng) = (Server::start(&data), Rng::with_seed(3));
    fs::write(&local, &data).unwrap();
    for (io, path) in [(local_io(8 << 20), local.path().to_str().unwrap()), (server.io(8 << 20), PATH)] {
        let file = io.open(path, None).unwrap();
        let slice = file.slice(1_000..2_000_000).unwrap().slice(7..900_007).unwrap();
        (0..6).for_each(|_| read_at_random(&slice, &data[1_007..901_007], &mut rng));
        assert!(slice.read(0..900_001).is_err() && slice.reader(899_999..900_001).take(1).is_err());
        assert!(file.slice(1..3_000_001).is_err() && slice.read(u64::MAX - 1..u64::MAX).is_err());
    }
}
