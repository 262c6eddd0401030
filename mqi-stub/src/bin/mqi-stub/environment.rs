//! The files and variables through which a program finds the stub in place of IBM's client.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use mqi_stub::Cluster;
use tempfile::TempDir;

const LIBRARY_DIRECTORY: &str = if cfg!(windows) { "bin64" } else { "lib64" };
const LIBRARY_NAMES: [&str; 2] = if cfg!(windows) {
    ["mqic.dll", "mqm.dll"]
} else if cfg!(target_os = "macos") {
    ["libmqic_r.dylib", "libmqm_r.dylib"]
} else {
    ["libmqic_r.so", "libmqm_r.so"]
};
const LOADER_PATH: &str = if cfg!(target_os = "macos") { "DYLD_LIBRARY_PATH" } else { "LD_LIBRARY_PATH" };
/// Inherited, any of these could send the command to a real queue manager's address.
const CHANNEL_VARIABLES: [&str; 4] = ["MQSERVER", "MQCCDTURL", "MQCHLLIB", "MQCHLTAB"];

/// A temporary directory laid out like an MQ installation.
pub(crate) fn installation() -> io::Result<TempDir> {
    let library = mqi_stub::shared_library_path()?;
    let root = tempfile::Builder::new().prefix("mqi-stub-").tempdir()?;
    let directory = root.path().join(LIBRARY_DIRECTORY);
    std::fs::create_dir(&directory)?;
    for name in LIBRARY_NAMES {
        // Links make both names one library, with one set of handles.
        #[cfg(unix)]
        std::os::unix::fs::symlink(&library, directory.join(name))?;
        #[cfg(not(unix))]
        std::fs::copy(&library, directory.join(name))?;
    }
    Ok(root)
}

/// Each variable to set, or with no value to remove.
pub(crate) fn variables(
    cluster: &Cluster,
    installation: &Path,
    control_port: u16,
) -> io::Result<Vec<(&'static str, Option<OsString>)>> {
    let ccdt = cluster.ccdt_path();
    let name = cluster.connect_name();
    let mut set: Vec<(_, OsString)> = if name.starts_with('*') {
        vec![
            ("MQCHLLIB", ccdt.parent().unwrap_or(&ccdt).into()),
            ("MQCHLTAB", ccdt.file_name().unwrap_or_default().into()),
        ]
    } else {
        let address = cluster.address(&name);
        vec![("MQSERVER", format!("DEV.APP.SVRCONN/TCP/{}({})", address.ip(), address.port()).into())]
    };

    let libraries = installation.join(LIBRARY_DIRECTORY);
    // With the command's own directory on the path, COMMAND can say `mqi-stub ctl`.
    let own_directory = env::current_exe()?.parent().map(Path::to_owned);
    let inherited =
        |name| env::var_os(name).map(|path| env::split_paths(&path).collect::<Vec<_>>()).unwrap_or_default();
    let path =
        cfg!(windows).then(|| libraries.clone()).into_iter().chain(inherited("PATH")).chain(own_directory);
    set.push(("PATH", env::join_paths(path).map_err(io::Error::other)?));
    if !cfg!(windows) {
        let path = [libraries]
            .into_iter()
            .chain(inherited(LOADER_PATH).into_iter().filter(|path| path != Path::new("")));
        set.push((LOADER_PATH, env::join_paths(path).map_err(io::Error::other)?));
    }
    set.push(("MQ_INSTALLATION_PATH", installation.into()));
    set.push((crate::control::PORT_VARIABLE, control_port.to_string().into()));

    let removed: Vec<_> =
        CHANNEL_VARIABLES.into_iter().filter(|name| set.iter().all(|(other, _)| other != name)).collect();
    let set = set.into_iter().map(|(name, value)| (name, Some(value)));
    Ok(removed.into_iter().map(|name| (name, None)).chain(set).collect())
}

/// The line that sets or removes a variable in this platform's shell.
pub(crate) fn shell_line(name: &str, value: Option<&OsString>) -> String {
    match value.map(|value| value.to_string_lossy()) {
        value if cfg!(windows) => format!("set \"{name}={}\"", value.unwrap_or_default()),
        Some(value) => format!("export {name}='{}'", value.replace('\'', r"'\''")),
        None => format!("unset {name}"),
    }
}
