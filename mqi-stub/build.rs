//! Links the target `mqi-stub-library` as a shared library that exports the MQI.

const VERBS: &str = "MQCONN MQCONNX MQDISC MQOPEN MQCLOSE MQPUT MQPUT1 MQGET MQINQ MQSET MQBEGIN MQCMIT MQBACK \
    MQSUB MQSUBRQ MQCB MQCTL MQSTAT MQCRTMH MQDLTMH MQSETMP MQINQMP MQDLTMP MQBUFMH MQMHBUF";

fn main() {
    let target = std::env::var("TARGET").expect("Cargo names the target");
    let (shared, export) = match &target {
        target if target.ends_with("msvc") => ("/DLL", "/EXPORT:"),
        target if target.contains("apple") => ("-dynamiclib", "-Wl,-exported_symbol,_"),
        _ => ("-shared", "-Wl,--undefined="),
    };
    println!("cargo::rerun-if-changed=build.rs");
    for argument in VERBS.split(' ').map(|verb| format!("{export}{verb}")).chain([shared.to_owned()]) {
        println!("cargo::rustc-link-arg-bin=mqi-stub-library={argument}");
    }
}
