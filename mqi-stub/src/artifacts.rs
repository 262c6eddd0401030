//! Finding the files that Cargo built beside the running program.

use std::env::consts::EXE_SUFFIX;
use std::io;
use std::path::PathBuf;

/// The `mqi-stub` command of the same build as the running test or program.
///
/// `cargo build --workspace` and `cargo test --workspace` both build it.
pub fn command_path() -> io::Result<PathBuf> {
    find("mqi-stub")
}

/// The stub's C-ABI shared library: the file that `MQI_STUB_LIBRARY` names, or the one of the same build.
///
/// `cargo build --workspace` and `cargo test --workspace` both build it.
pub fn shared_library_path() -> io::Result<PathBuf> {
    match std::env::var_os("MQI_STUB_LIBRARY") {
        Some(path) => std::fs::canonicalize(&path).map_err(|error| {
            io::Error::new(error.kind(), format!("MQI_STUB_LIBRARY={}: {error}", path.display()))
        }),
        None => find("mqi-stub-library"),
    }
}

fn find(name: &str) -> io::Result<PathBuf> {
    let (program, file) = (std::env::current_exe()?, format!("{name}{EXE_SUFFIX}"));
    // Tests and examples run from a subdirectory.
    let mut candidates = program.ancestors().skip(1).take(2).map(|directory| directory.join(&file));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        let advice =
            format!("{file} is not beside {}: build or install the package mqi-stub", program.display());
        io::Error::new(io::ErrorKind::NotFound, advice)
    })
}
