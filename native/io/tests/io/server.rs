//! Serves one object, `s3://bucket/p=1%3A2/data`, on the loopback address.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use paimon_scan_io::{FileIo, StorageOptions};
use paimon_scan_resources::Resources;

pub const PATH: &str = "s3://bucket/p=1%3A2/data";

pub enum Answer {
    Status(u16, &'static str),
    CutBody,
    Stall,
}

#[derive(Default)]
pub struct Seen {
    /// What the next requests get instead of the object.
    pub answers: VecDeque<Answer>,
    /// Each request's line and headers.
    pub requests: Vec<String>,
    pub connections: usize,
}

pub struct Server {
    endpoint: String,
    pub seen: Arc<Mutex<Seen>>,
}

impl Server {
    pub fn start(data: &[u8]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (data, seen) = (Arc::<[u8]>::from(data), server.seen.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (data, seen) = (data.clone(), seen.clone());
                seen.lock().unwrap().connections += 1;
                thread::spawn(move || serve(&stream, &data, &seen));
            }
        });
        server
    }

    pub fn io(&self, memory_bytes: usize) -> FileIo {
        self.io_with(memory_bytes, &[])
    }

    pub fn io_with(&self, memory_bytes: usize, more: &[(&str, &str)]) -> FileIo {
        let options = [("s3.endpoint", &*self.endpoint), ("s3.access-key", "the-id"), ("s3.secret-key", "the-secret")];
        let options: StorageOptions = options.iter().chain(more).map(|&(k, v)| (k.into(), v.into())).collect();
        FileIo::new(&options, Resources::new(memory_bytes))
    }

    pub fn answer_next(&self, special: Answer) {
        self.seen.lock().unwrap().answers.push_back(special);
    }

    pub fn requests(&self) -> Vec<String> {
        self.seen.lock().unwrap().requests.clone()
    }
}

fn serve(mut stream: &TcpStream, data: &[u8], seen: &Mutex<Seen>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    while let Some(first) = lines.next() {
        let headers: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        let range = headers.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
        let range = range.map(|(first, last)| (first.parse::<usize>().unwrap(), last.parse::<usize>().unwrap()));
        let special = {
            let mut seen = seen.lock().unwrap();
            seen.requests.push(format!("{first}\n{}", headers.join("\n")));
            seen.answers.pop_front()
        };
        let (status, extra, body) = match (&special, range) {
            (Some(Answer::Stall), _) => continue,
            (Some(Answer::Status(status, body)), _) => (*status, String::new(), body.as_bytes()),
            _ if !first.contains(" /bucket/p%3D1%253A2/data ") => (404, String::new(), &[][..]),
            (_, Some((start, _))) if start >= data.len() => (416, String::new(), &[][..]),
            (_, Some((start, last))) => {
                let last = last.min(data.len() - 1);
                (206, format!("content-range: bytes {start}-{last}/{}\r\n", data.len()), &data[start..=last])
            }
            (_, None) => (200, String::new(), data),
        };
        let version = "etag: \"1\"\r\nlast-modified: Mon, 01 Jan 2024 00:00:00 GMT";
        let head = format!("HTTP/1.1 {status} X\r\n{extra}{version}\r\ncontent-length: {}\r\n\r\n", body.len());
        stream.write_all(head.as_bytes())?;
        match special {
            Some(Answer::CutBody) => return stream.write_all(&body[..body.len() / 2]),
            _ if first.starts_with("HEAD") => {}
            _ => stream.write_all(body)?,
        }
    }
    Ok(())
}
