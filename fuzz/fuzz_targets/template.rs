#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| krender::fuzz::template(text));
