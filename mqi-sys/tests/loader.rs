//! The loader, on small libraries that these tests compile.

#![cfg(not(feature = "link"))]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, ptr};

use mqi_sys::{Flavor, LoadError, Verbs};

const VERBS: &str = "MQBACK MQBEGIN MQBUFMH MQCB MQCLOSE MQCMIT MQCONN MQCONNX MQCRTMH MQCTL MQDISC MQDLTMH \
    MQDLTMP MQGET MQINQ MQINQMP MQMHBUF MQOPEN MQPUT MQPUT1 MQSET MQSETMP MQSTAT MQSUB MQSUBRQ";

const CLIENT: &str = if cfg!(windows) {
    "mqic.dll"
} else if cfg!(target_os = "macos") {
    "libmqic_r.dylib"
} else {
    "libmqic_r.so"
};

#[test]
fn a_missing_file_and_a_non_library_give_the_systems_reasons() {
    let path = folder("unloadable").join(CLIENT);
    let missing = load_from(&path).unwrap_err().to_string();
    fs::write(&path, "This is text, and not a library. ".repeat(10)).unwrap();
    let not_a_library = load_from(&path).unwrap_err().to_string();

    assert_ne!(missing, not_a_library);
    for error in [missing, not_a_library] {
        assert!(error.contains(path.to_str().unwrap()) && error.contains("https://"), "{error}");
    }
}

#[test]
fn a_missing_verb_is_named() {
    let library = compile(&folder("no-callbacks").join(CLIENT), 1, Some("MQCB"));
    let error = load_from(&library).unwrap_err().to_string();
    assert!(error.contains("does not export MQCB\n"), "{error}");
}

#[test]
fn a_missing_mqbegin_fails_only_when_called() {
    let verbs = load_from(&compile(&folder("no-begin").join(CLIENT), 1, Some("MQBEGIN"))).unwrap();
    let (mut completion, mut reason) = (0, 0);
    // SAFETY: the options may be null, and the rest point to live integers.
    unsafe { (verbs.MQBEGIN)(0, ptr::null_mut(), &mut completion, &mut reason) };
    assert_eq!((completion, reason), (2, 2012));
}

#[test]
fn the_search_goes_in_order_and_an_explicit_path_stands_alone() {
    // The system reads its library path when a process starts, so each search needs a process.
    if env::var_os("MQI_TEST_SEARCH").is_some() {
        return match mqi_sys::load(Flavor::Client) {
            Ok(verbs) => println!("found library {}", mark(verbs)),
            Err(error) => println!("{error}"),
        };
    }
    let root = folder("search");
    let (in_installation, system_path) = match env::consts::OS {
        "windows" => ("bin64", "PATH"),
        "macos" => ("lib64", "DYLD_LIBRARY_PATH"),
        _ => ("lib64", "LD_LIBRARY_PATH"),
    };
    let explicit = compile(&root.join("explicit").join(CLIENT), 1, None);
    compile(&root.join("install").join(in_installation).join(CLIENT), 2, None);
    compile(&root.join("on-path").join(CLIENT), 3, None);
    compile(&root.join("broken").join(CLIENT), 4, Some("MQGET"));

    let search = |explicit: &Path, installation: &str, path: &str| {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--nocapture", "the_search_goes_in_order"])
            .env("MQI_TEST_SEARCH", "1")
            .env("MQI_LIBRARY", explicit)
            .env("MQ_INSTALLATION_PATH", root.join(installation))
            .env(system_path, root.join(path))
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let unset = Path::new("");
    assert!(search(&explicit, "install", "on-path").contains("found library 1"));
    assert!(search(unset, "install", "on-path").contains("found library 2"));
    assert!(search(unset, "nothing", "on-path").contains("found library 3"));

    let error = search(Path::new(CLIENT), "install", "on-path");
    assert_eq!(error.lines().filter(|line| line.starts_with("  ")).count(), 1, "{error}");

    // The default installation comes last, and this machine may really have one.
    let outcome = search(unset, "nothing", "broken");
    if !["/opt/mqm", r"C:\Program Files\IBM\MQ"].iter().any(|root| Path::new(root).exists()) {
        let tried: Vec<_> = outcome.lines().filter(|line| line.starts_with("  ")).collect();
        assert_eq!(tried.len(), 3, "{outcome}");
        assert!(tried[0].contains("nothing") && tried[1].contains("MQGET"), "{outcome}");
    }
}

#[test]
fn a_success_is_kept_and_a_failure_is_not() {
    if let Some(path) = env::var_os("MQI_TEST_RETRY") {
        assert!(mqi_sys::load(Flavor::Server).is_err());
        compile(Path::new(&path), 5, None);
        let [first, second] = [(); 2].map(|()| mqi_sys::load(Flavor::Server).unwrap());
        return assert!(mark(first) == 5 && ptr::eq(first, second));
    }
    let path = folder("retry").join(CLIENT);
    let mut child = Command::new(env::current_exe().unwrap());
    let output =
        child.arg("a_success_is_kept").env("MQI_TEST_RETRY", &path).env("MQI_LIBRARY", &path).output();
    let report = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(report.contains("ok. 1 passed"), "{report}");
}

fn load_from(path: &Path) -> Result<&'static Verbs, LoadError> {
    // SAFETY: these libraries run no code when loaded, and only their MQCMIT is ever called.
    unsafe { mqi_sys::load_from(path) }
}

/// The number that `compile` put in the library.
fn mark(verbs: &Verbs) -> i32 {
    let (mut completion, mut reason) = (0, 0);
    // SAFETY: both point to live integers.
    unsafe { (verbs.MQCMIT)(0, &mut completion, &mut reason) };
    reason
}

/// Builds a library in which every verb has MQCMIT's signature and gives `mark` as its reason.
fn compile(library: &Path, mark: i32, without: Option<&str>) -> PathBuf {
    let define = |verb| {
        format!("#[no_mangle] extern \"C\" fn {verb}(_: i32, _: &mut i32, r: &mut i32) {{ *r = {mark} }}\n")
    };
    let code: String = VERBS.split_whitespace().filter(|&verb| Some(verb) != without).map(define).collect();
    let source = library.with_file_name("verbs.rs");
    fs::create_dir_all(library.parent().unwrap()).unwrap();
    fs::write(&source, code).unwrap();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--crate-type=cdylib", "-Cstrip=debuginfo", "-o"]).args([library, &source]);
    assert!(rustc.status().unwrap().success());
    library.into()
}

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}
