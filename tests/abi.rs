//! The bindings against what a C compiler makes of IBM's headers. `build.rs` lists the facts to compare,
//! and `.ci/bindings` runs every test here.

use std::collections::HashMap;
use std::ffi::c_void;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, slice};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fact {
    Number(i64),
    /// A string constant, or one field of a default. Its C expression gives its length.
    Bytes(&'static [u8]),
}

/// C expressions, and what Rust says of each.
type Facts = &'static [(&'static str, Fact)];

/// The bindings as they are on one platform.
macro_rules! platform {
    ($name:ident $(, windows: $windows:expr, big_endian: $big_endian:expr)?) => {
        #[allow(unused, unreachable_pub, clippy::unnecessary_cast)]
        mod $name {
            use std::mem::offset_of;

            use mqi_sys::*;

            use super::{Fact, Facts, bytes_of};
            $(
                const WINDOWS: bool = $windows;
                const BIG_ENDIAN: bool = $big_endian;
                include!("../mqi-sys/src/platform/constants.rs");
            )?
            pub fn facts() -> Facts {
                let facts: Vec<_> = Vec::from(*include!(concat!(env!("OUT_DIR"), "/abi_facts.rs")));
                assert!(facts.len() > 4000, "MQ_INSTALLATION_PATH had no headers of the bindings' release");
                facts.leak()
            }
        }
    };
}

platform!(native);
platform!(unix, windows: false, big_endian: false);
platform!(big_endian_unix, windows: false, big_endian: true);
platform!(windows, windows: true, big_endian: false);

#[test]
#[cfg_attr(not(ibm_headers), ignore = "needs MQ_INSTALLATION_PATH with headers of the bindings' release")]
fn sizes_offsets_defaults_and_constants_match_the_c_compilers() {
    let (rust, c) = (native::facts(), probe());
    assert_eq!(rust.len(), c.len());
    let wrong: Vec<_> = rust.iter().zip(c).filter(|((_, rust), c)| rust != c).collect();
    assert!(wrong.is_empty(), "((expression, Rust), C): {wrong:#?}");
}

#[test]
#[ignore = "needs clang and IBM's kit: run .ci/bindings"]
fn sizes_offsets_and_numbers_hold_on_other_platforms() {
    for (target, headers, facts) in [
        ("x86_64-pc-windows-msvc", "windows/inc", windows::facts()),
        ("x86_64-pc-windows-gnu", "windows/inc", windows::facts()),
        ("aarch64-apple-darwin", "unix/inc", unix::facts()),
        ("aarch64-unknown-linux-gnu", "unix/inc", unix::facts()),
        ("powerpc64le-unknown-linux-gnu", "unix/inc", unix::facts()),
    ] {
        let mut source = String::from("#include <stddef.h>\n#include \"wrapper.h\"\n");
        for (expression, fact) in facts {
            if let Fact::Number(value) = fact {
                source += &format!("_Static_assert({expression} == {value}, \"Rust has {value}\");\n");
            }
        }
        let mut clang = Command::new("clang")
            .args(["-fsyntax-only", "-ffreestanding", "-w", "-target", target, "-xc", "-", "-I"])
            .arg(kit().join(headers))
            .stdin(Stdio::piped())
            .spawn()
            .expect("clang runs");
        clang.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        assert!(clang.wait().unwrap().success(), "{target} differs");
    }
}

/// The kit has no headers for big-endian platforms, but has their constants.
#[test]
#[ignore = "needs IBM's kit: run .ci/bindings"]
fn constants_match_those_of_ibms_node_client_on_each_platform() {
    for (platform, facts) in [
        ("linuxIntel", unix::facts()),
        ("linuxARM", unix::facts()),
        ("linuxPowerLE", unix::facts()),
        ("darwin", unix::facts()),
        ("linuxS390", big_endian_unix::facts()),
        ("aix", big_endian_unix::facts()),
        ("windows", windows::facts()),
    ] {
        let ours: HashMap<_, _> = facts.iter().copied().collect();
        let file = kit().join(format!("node/node_modules/ibmmq/lib/mqidefs_{platform}.js"));
        let mut compared = 0;
        for line in fs::read_to_string(file).unwrap().lines() {
            let Some((name, value)) = line.trim_start_matches(',').split_once(':') else { continue };
            let expression = format!("(MQLONG){}", name.trim());
            if let (Some(ours), Ok(theirs)) = (ours.get(&*expression), value.trim().parse()) {
                assert_eq!(*ours, Fact::Number(theirs), "{} on {platform}", name.trim());
                compared += 1;
            }
        }
        assert!(compared > 2000, "only {compared} constants were compared on {platform}");
    }
}

fn kit() -> PathBuf {
    env::var_os("MQI_IBM_KIT").expect("MQI_IBM_KIT is the folder that .ci/ibm-kit prints").into()
}

#[allow(dead_code, reason = "there are no facts without the headers")]
fn bytes_of<T: Copy>(field: &T) -> &'static [u8] {
    // SAFETY: MQ's fields are integers, null pointers, and arrays and unpadded structures of those.
    unsafe { slice::from_raw_parts((field as *const T).cast::<u8>(), size_of::<T>()) }.to_vec().leak()
}

/// What C says of each fact, in the same order.
fn probe() -> Vec<Fact> {
    extern "C" fn number(facts: &mut Vec<Fact>, value: i64) {
        facts.push(Fact::Number(value));
    }

    unsafe extern "C" fn bytes(facts: &mut Vec<Fact>, start: *const c_void, length: usize) {
        // SAFETY: the probe passes static data and its size.
        facts.push(Fact::Bytes(unsafe { slice::from_raw_parts(start.cast(), length) }));
    }

    type Number = extern "C" fn(&mut Vec<Fact>, i64);
    type Bytes = unsafe extern "C" fn(&mut Vec<Fact>, *const c_void, usize);

    #[cfg(ibm_headers)]
    #[link(name = "abi_probe", kind = "static")]
    #[allow(improper_ctypes, reason = "C only hands the reference back")]
    unsafe extern "C" {
        safe fn mqi_abi_probe(facts: &mut Vec<Fact>, number: Number, bytes: Bytes);
    }
    #[cfg(not(ibm_headers))]
    fn mqi_abi_probe(_: &mut Vec<Fact>, _: Number, _: Bytes) {}

    let mut facts = Vec::new();
    mqi_abi_probe(&mut facts, number, bytes);
    facts
}
