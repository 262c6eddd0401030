//! Where to look for IBM's library.

use std::env;
use std::path::PathBuf;

use once_cell::sync::OnceCell;

use super::{Flavor, LoadError, load_first, load_from};
use crate::Verbs;

pub(super) fn once(flavor: Flavor) -> Result<&'static Verbs, LoadError> {
    static LOADED: [OnceCell<&Verbs>; 2] = [const { OnceCell::new() }; 2];
    let load = || match setting("MQI_LIBRARY") {
        // SAFETY: whoever starts the process says that this is MQ, as they can with the loader's path.
        Some(path) => unsafe { load_from(&path) },
        // SAFETY: a library with IBM's name, in the places where IBM's goes, is taken to be IBM's.
        None => unsafe { load_first(candidates(flavor)) },
    };
    LOADED[flavor as usize].get_or_try_init(load).copied()
}

fn candidates(flavor: Flavor) -> impl Iterator<Item = PathBuf> {
    let stem = match flavor {
        Flavor::Client => "mqic",
        Flavor::Server => "mqm",
    };
    let (file, default, folder) = if cfg!(windows) {
        (format!("{stem}.dll"), r"C:\Program Files\IBM\MQ", "bin")
    } else {
        (format!("lib{stem}_r{}", env::consts::DLL_SUFFIX), "/opt/mqm", "lib")
    };
    let folder = format!("{folder}{}", if cfg!(target_pointer_width = "64") { "64" } else { "" });
    let under = |root: PathBuf| root.join(&folder).join(&file);
    [setting("MQ_INSTALLATION_PATH").map(under), Some(PathBuf::from(&file)), Some(under(default.into()))]
        .into_iter()
        .flatten()
}

fn setting(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
