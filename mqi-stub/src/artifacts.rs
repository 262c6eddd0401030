//! Finding the files that Cargo built beside the running program.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::io;
use std::path::PathBuf;

/// The `mqi-stub` command of the same build as the running test or program.
///
/// `cargo build --workspace` and `cargo test --workspace` both build it.
pub fn command_path() -> io::Result<PathBuf> {
    find(&format!("mqi-stub{EXE_SUFFIX}"), "mqi-stub")
}

/// The stub's C-ABI shared library: the file that `MQI_STUB_LIBRARY` names, or the one of the same build.
///
/// `cargo build --workspace` and `cargo test --workspace` both build it.
pub fn shared_library_path() -> io::Result<PathBuf> {
    match std::env::var_os("MQI_STUB_LIBRARY") {
        Some(path) => std::fs::canonicalize(&path).map_err(|error| {
            io::Error::new(error.kind(), format!("MQI_STUB_LIBRARY={}: {error}", path.display()))
        }),
        None => find(&format!("{DLL_PREFIX}mqi_stub_shared{DLL_SUFFIX}"), "mqi-stub-shared"),
    }
}

fn find(file: &str, package: &str) -> io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    // Tests and examples run from a subdirectory, and `cargo test` leaves libraries in `deps`.
    let directories = program.ancestors().skip(1).take(2);
    let mut candidates =
        directories.flat_map(|directory| [directory.join("deps").join(file), directory.join(file)]);
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        let advice =
            format!("{file} is not beside {}: build it with `cargo build -p {package}`", program.display());
        io::Error::new(io::ErrorKind::NotFound, advice)
    })
}
