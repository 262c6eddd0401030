//! Does nothing by default. The `bindgen` feature generates the bindings from an installed client,
//! and the `link` feature tells the linker where that client's library is.

use std::env;
use std::path::{Path, PathBuf};

#[cfg(feature = "bindgen")]
mod defaults;
#[cfg(feature = "bindgen")]
mod generate;
#[cfg(feature = "bindgen")]
mod macros;

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rustc-env=MQI_SYS_BINDINGS={}", bindings());
    if cfg!(feature = "link") {
        link();
    }
}

/// The folder that holds the bindings, as `src/lib.rs` sees it.
#[cfg(not(feature = "bindgen"))]
fn bindings() -> String {
    "generated".into()
}

#[cfg(feature = "bindgen")]
fn bindings() -> String {
    let out = env::var("OUT_DIR").expect("Cargo sets OUT_DIR");
    let root = installation();
    let folders = [root.join("inc"), root.join("tools/c/include")];
    let Some(include) = folders.iter().find(|folder| folder.join("cmqc.h").is_file()) else {
        panic!("the `bindgen` feature found no cmqc.h in {folders:?}: set MQ_INSTALLATION_PATH");
    };
    println!("cargo::rerun-if-changed=wrapper.h");
    println!("cargo::rerun-if-changed={}", include.display());
    generate::bindings(include, Path::new(&out));
    out
}

fn link() {
    let windows = target("OS") == "windows";
    let name = match setting("MQI_LINK_FLAVOR").as_deref() {
        None | Some("client") => "mqic",
        Some("server") => "mqm",
        Some(other) => panic!("MQI_LINK_FLAVOR is {other:?}, but must be \"client\" or \"server\""),
    };
    let folder = match (windows, target("POINTER_WIDTH") == "64") {
        (true, true) => "tools/Lib64",
        (true, false) => "tools/Lib",
        (false, true) => "lib64",
        (false, false) => "lib",
    };
    println!("cargo::rustc-link-search=native={}", installation().join(folder).display());
    println!("cargo::rustc-link-lib=dylib={name}{}", if windows { "" } else { "_r" });
}

fn installation() -> PathBuf {
    let default = match target("OS").as_str() {
        "windows" => r"C:\Program Files\IBM\MQ",
        "aix" => "/usr/mqm",
        _ => "/opt/mqm",
    };
    Path::new(setting("MQ_INSTALLATION_PATH").as_deref().unwrap_or(default)).into()
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).expect("Cargo describes the target")
}
