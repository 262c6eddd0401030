//! Finds IBM's library and loads it.

#[cfg(not(feature = "link"))]
mod search;

use std::error::Error;
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::ptr::NonNull;
use std::sync::{Mutex, PoisonError};

use libloading::Library;

use crate::Verbs;

/// Which of IBM's two libraries to load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Flavor {
    /// `libmqic_r` (`mqic.dll`), which connects over the network.
    #[default]
    Client,
    /// `libmqm_r` (`mqm.dll`), which can also bind to a queue manager on this machine.
    Server,
}

/// The verbs of IBM's library, which is loaded on the first success and never unloaded.
///
/// If the environment variable `MQI_LIBRARY` is set, it is the library's path for either flavor, and
/// nothing else is tried. Otherwise the search goes in this order:
///
/// 1. under `MQ_INSTALLATION_PATH`;
/// 2. the system loader's own path, such as `LD_LIBRARY_PATH`;
/// 3. the platform's default installation.
///
/// With the `link` feature there is no search: either flavor gives the library that was linked.
pub fn load(flavor: Flavor) -> Result<&'static Verbs, LoadError> {
    #[cfg(feature = "link")]
    let verbs = {
        let _ = flavor;
        Ok(&crate::verbs::LINKED)
    };
    #[cfg(not(feature = "link"))]
    let verbs = search::once(flavor);
    verbs
}

static LOADED: Mutex<Vec<(&Verbs, PathBuf)>> = Mutex::new(Vec::new());

/// The path by which these verbs were loaded. A bare file name was found on the system loader's path.
pub fn path_of(verbs: &Verbs) -> Option<PathBuf> {
    let loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    loaded.iter().find(|(known, _)| std::ptr::eq(*known, verbs)).map(|(_, path)| path.clone())
}

/// The verbs of the library at `path`, which is never unloaded.
///
/// # Safety
///
/// Loading a library runs its code. It must be safe to load, and whatever it exports under the name of a
/// verb must be that verb.
pub unsafe fn load_from(path: &Path) -> Result<&'static Verbs, LoadError> {
    // The system would search for a bare file name.
    let path = path::absolute(path).unwrap_or_else(|_| path.into());
    // SAFETY: passed on to the caller.
    unsafe { load_first([path]) }
}

/// # Safety
///
/// As for [`load_from`], for each path.
unsafe fn load_first(paths: impl IntoIterator<Item = PathBuf>) -> Result<&'static Verbs, LoadError> {
    let mut attempts = Vec::new();
    for path in paths {
        // SAFETY: passed on to the caller.
        match unsafe { verbs_of(&path) } {
            Ok(verbs) => {
                let verbs = &*Box::leak(Box::new(verbs));
                LOADED.lock().unwrap_or_else(PoisonError::into_inner).push((verbs, path));
                return Ok(verbs);
            }
            Err(reason) => attempts.push((path, reason)),
        }
    }
    Err(LoadError { attempts })
}

/// # Safety
///
/// As for [`load_from`].
unsafe fn verbs_of(path: &Path) -> Result<Verbs, String> {
    // SAFETY: passed on to the caller.
    let library = unsafe { open(path) }.map_err(|error| error.source().unwrap_or(&error).to_string())?;
    // Even a library that we go on to reject may have started threads or registered exit handlers.
    let library = std::mem::ManuallyDrop::new(library);
    let symbol = |name: &str| {
        // SAFETY: this only takes the symbol's address.
        NonNull::new(*unsafe { library.get(name) }.ok()?)
    };
    // SAFETY: the caller vouches for the exports, and the library stays loaded.
    unsafe { Verbs::resolve(symbol) }.map_err(|verb| format!("the library does not export {verb}"))
}

/// Opens the library as IBM's Node client does. A missing dependency fails now, not in mid-call.
#[cfg(unix)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_NOW};
    // SAFETY: passed on to the caller.
    unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }.map(Library::from)
}

/// Opens the library so that the DLLs beside it are found too.
#[cfg(windows)]
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH};
    let flags = if path.is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: passed on to the caller.
    unsafe { windows::Library::load_with_flags(path, flags) }.map(Library::from)
}

/// IBM's library could not be loaded. The message has each path tried, why it failed, and what to do.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError {
    attempts: Vec<(PathBuf, String)>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "cannot load IBM MQ's client library. Tried:")?;
        for (path, reason) in &self.attempts {
            let prefix = format!("{}: ", path.display());
            writeln!(f, "  {prefix}{}", reason.strip_prefix(&prefix).unwrap_or(reason))?;
        }
        if cfg!(target_env = "musl") {
            writeln!(f, "This program is built for musl, but IBM's library needs glibc.")?;
        }
        let (package, folder) = if cfg!(target_os = "macos") {
            ("toolkit for macOS", "mactoolkit")
        } else {
            ("redistributable client", "redist")
        };
        write!(
            f,
            "Get IBM's {package} from \
             https://public.dhe.ibm.com/ibmdl/export/pub/software/websphere/messaging/mqdev/{folder}/ \
             and set MQ_INSTALLATION_PATH to the folder you unpack it in. \
             If MQI_LIBRARY is set, only the file that it names is tried."
        )
    }
}

// This is what `unwrap` and a failing `main` print, and so the first thing that many users see.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for LoadError {}
