//! Feeds libFuzzer's inputs to the parser that `PARSER` names. One binary serves all, since each would link every crate.
#![no_main]

use paimon_scan_stress::fuzz::Parser;

thread_local! {
    static PARSER: Parser = Parser::named(&std::env::var("PARSER").expect("PARSER names no target")).unwrap();
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Err(fault) = PARSER.with(|parser| parser.feed(input)) {
        eprintln!("FAULT: {fault}");
        std::process::abort();
    }
});
