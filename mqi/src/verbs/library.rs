use std::path::Path;

use mqi_sys::{Flavor, Verbs};

use crate::types::{Binding, Library, Result};

impl Library {
    /// Finds IBM's library, as [`connect`](crate::ConnectOptions::connect) does by default.
    ///
    /// If `MQI_LIBRARY` is set, only that file is tried. Otherwise the search goes through
    /// `MQ_INSTALLATION_PATH`, the loader's path and the platform's default install.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if no library loads. The error lists each path that was tried.
    pub fn find(binding: Binding) -> Result<Self> {
        let flavor = match binding {
            Binding::Client => Flavor::Client,
            Binding::Local => Flavor::Server,
        };
        Ok(Self { verbs: mqi_sys::load(flavor)? })
    }

    /// The file that was loaded. It is `None` for a library that is linked, or that is a table of verbs.
    pub fn path(&self) -> Option<std::path::PathBuf> {
        mqi_sys::path_of(self.verbs)
    }

    /// Loads the library at `path`, and looks nowhere else.
    ///
    /// # Safety
    ///
    /// The file's code is run. If it exports the MQI's verbs, they must behave as IBM documents.
    ///
    /// # Errors
    /// [`Fatal`](crate::ErrorKind::Fatal) if no library loads. The error lists each path that was tried.
    pub unsafe fn load(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller vouches for the file.
        Ok(Self { verbs: unsafe { mqi_sys::load_from(path.as_ref()) }? })
    }

    /// Uses a table of verbs.
    ///
    /// # Safety
    ///
    /// Each function must be callable from any thread, check the handles that it is given, and use its
    /// pointers only as IBM documents for that verb.
    pub const unsafe fn from_verbs(verbs: &'static Verbs) -> Self {
        Self { verbs }
    }
}
