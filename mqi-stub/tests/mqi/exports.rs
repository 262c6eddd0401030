//! The shared library as a C program sees it.

const VERBS: &str = "MQCONN MQCONNX MQDISC MQOPEN MQCLOSE MQPUT MQPUT1 MQGET MQINQ MQSET MQBEGIN MQCMIT MQBACK \
    MQSUB MQSUBRQ MQCB MQCTL MQSTAT MQCRTMH MQDLTMH MQSETMP MQINQMP MQDLTMP MQBUFMH MQMHBUF";

#[test]
fn exports_every_verb() {
    // SAFETY: loading the library runs no code of its own.
    let library = unsafe { libloading::Library::new(mqi_stub::shared_library_path().unwrap()) }.unwrap();
    assert_eq!(VERBS.split(' ').count(), 25);
    for verb in VERBS.split(' ') {
        // SAFETY: the symbol is not used.
        assert!(unsafe { library.get::<*const ()>(verb.as_bytes()) }.is_ok(), "{verb} is missing");
    }
}
