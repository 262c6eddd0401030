use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The same for equal values within one run of a program, so it must not be stored.
pub(crate) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
