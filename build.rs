//! Builds the C probe of `tests/abi.rs`, when `MQ_INSTALLATION_PATH` has IBM's headers.
//!
//! The headers alone say what to compare, so that whatever the bindings lack stops that test compiling.
//! Each fact is an expression in C, which the probe evaluates, and its twin in Rust.

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rustc-check-cfg=cfg(ibm_headers)");
    println!("cargo::rerun-if-env-changed=MQ_INSTALLATION_PATH");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));

    let mut facts = Facts::default();
    if let Some((include, source)) = headers() {
        facts.collect(&source);
        compile_probe(&facts.c, &include, &out);
        println!("cargo::rustc-cfg=ibm_headers");
    }
    fs::write(out.join("abi_facts.rs"), format!("&[\n{}]", facts.rust)).expect("OUT_DIR is writable");
}

/// The folder of the headers and their text without comments, if they are of the bindings' release.
fn headers() -> Option<(PathBuf, String)> {
    let root = PathBuf::from(env::var_os("MQ_INSTALLATION_PATH")?);
    let include =
        ["inc", "tools/c/include"].iter().map(|folder| root.join(folder)).find(|dir| dir.is_dir())?;
    let read = |path: &Path| {
        println!("cargo::rerun-if-changed={}", path.display());
        Some(String::from_utf8_lossy(&fs::read(path).ok()?).replace('\r', ""))
    };
    let source = without_comments(&(read(&include.join("cmqc.h"))? + &read(&include.join("cmqxc.h"))?));

    // Another release has other constants and longer structures, which is no fault of the bindings.
    let (_, level) = macros(&source).find(|&(name, _)| name == "MQCMDL_CURRENT_LEVEL")?;
    let bindings = read(Path::new("mqi-sys/src/generated/constants.rs"))?;
    bindings.contains(&format!("MQCMDL_CURRENT_LEVEL: MQLONG = {level};")).then_some((include, source))
}

fn without_comments(source: &str) -> String {
    let code = source.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, code)| code));
    code.collect::<String>().replace("\\\n", " ")
}

fn macros(source: &str) -> impl Iterator<Item = (&str, &str)> {
    let definitions = source.lines().filter_map(|line| line.trim().strip_prefix("#define ")?.split_once(' '));
    definitions.map(|(name, text)| (name, text.trim()))
}

/// The name and the field names of each structure.
fn structures(source: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    source.split("struct tag").skip(1).filter_map(|text| {
        let (name, rest) = text.split_once(' ')?;
        let (body, _) = rest.trim_start().strip_prefix('{')?.split_once('}')?;
        let fields = body.split(';').filter_map(|field| field.split('[').next()?.split_whitespace().last());
        Some((name, fields.collect()))
    })
}

#[derive(Default)]
struct Facts {
    c: String,
    rust: String,
}

impl Facts {
    fn collect(&mut self, source: &str) {
        for (name, text) in macros(source) {
            let is_syntax = !name.contains('_') || text.is_empty();
            let is_initialiser = text.contains(',');
            if text.starts_with('"') {
                self.bytes(name, &format!("sizeof({name}) - 1"), name);
            } else if !is_syntax && !is_initialiser {
                self.number(&format!("(MQLONG){name}"), name);
            }
        }
        for (name, fields) in structures(source) {
            self.number(&format!("sizeof({name})"), &format!("size_of::<{name}>()"));
            self.number(&format!("_Alignof({name})"), &format!("align_of::<{name}>()"));
            for field in &fields {
                self.number(&format!("offsetof({name}, {field})"), &format!("offset_of!({name}, {field})"));
            }
            for default in ["DEFAULT", "CLIENT_CONN_DEFAULT"] {
                let initialiser = format!("{name}_{default}");
                let list = match macros(source).any(|(defined, _)| defined == initialiser) {
                    true => initialiser.as_str(),
                    false if default == "DEFAULT" => "0",
                    false => continue,
                };
                let variable = initialiser.to_lowercase();
                self.c += &format!("static const {name} {variable} = {{{list}}};\n");
                for field in &fields {
                    let c = format!("{variable}.{field}");
                    self.bytes(
                        &format!("&{c}"),
                        &format!("sizeof({c})"),
                        &format!("{name}::{default}.{field}"),
                    );
                }
            }
        }
    }

    fn number(&mut self, c: &str, rust: &str) {
        self.c += &format!("number(context, {c});\n");
        self.rust += &format!("({c:?}, Fact::Number({rust} as i64)),\n");
    }

    fn bytes(&mut self, pointer: &str, length: &str, rust: &str) {
        self.c += &format!("bytes(context, {pointer}, {length});\n");
        self.rust += &format!("({length:?}, Fact::Bytes(bytes_of(&{rust}))),\n");
    }
}

fn compile_probe(statements: &str, include: &Path, out: &Path) {
    let probe = out.join("abi_probe.c");
    let code = format!(
        "#include <stddef.h>\n#include \"wrapper.h\"\n\
         void mqi_abi_probe(void *context, void (*number)(void *, long long),\n\
         void (*bytes)(void *, const void *, size_t)) {{\n{statements}}}\n"
    );
    fs::write(&probe, code).expect("OUT_DIR is writable");
    // Only the test that names the probe links it.
    let mut build = cc::Build::new();
    build.file(probe).include(".").include(include).std("c11").warnings(false).opt_level(0);
    build.cargo_metadata(false).compile("abi_probe");
    println!("cargo::rustc-link-search=native={}", out.display());
}
