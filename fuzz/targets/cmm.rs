#![no_main]
mod words;
libfuzzer_sys::fuzz_target!(|data: &[u8]| lectern_fuzz::cmm(data));
