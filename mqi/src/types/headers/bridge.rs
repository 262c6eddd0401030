//! What the headers of the CICS and IMS bridges share: a fixed row of fields, in the character set of their data.

use std::fmt;

use zeroize::Zeroizing;

use super::error::Problem;
use super::fields::Fields;
use super::wire::Writer;

/// A password or a PassTicket. `Debug` does not show it, and it is wiped when dropped.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Authenticator(Zeroizing<String>);

impl Authenticator {
    /// The password itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Authenticator {
    fn from(password: &str) -> Self {
        Self(password.to_owned().into())
    }
}

impl fmt::Debug for Authenticator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

/// The type of a field whose type in IBM's structure is `Raw`.
pub(super) trait Field<Raw>: Sized {
    fn from_raw(raw: Raw) -> Self;
    fn read(fields: &mut Fields, name: &'static str) -> Result<Self, Problem>;
    fn write(&self, writer: &mut Writer, name: &'static str) -> Result<(), Problem>;
}

impl Field<i32> for i32 {
    fn from_raw(raw: i32) -> Self {
        raw
    }

    fn read(fields: &mut Fields, _: &'static str) -> Result<Self, Problem> {
        fields.reader.int()
    }

    fn write(&self, writer: &mut Writer, _: &'static str) -> Result<(), Problem> {
        writer.int(*self);
        Ok(())
    }
}

impl<const N: usize> Field<[u8; N]> for [u8; N] {
    fn from_raw(raw: [u8; N]) -> Self {
        raw
    }

    fn read(fields: &mut Fields, _: &'static str) -> Result<Self, Problem> {
        fields.reader.array()
    }

    fn write(&self, writer: &mut Writer, _: &'static str) -> Result<(), Problem> {
        writer.bytes(self);
        Ok(())
    }
}

impl<const N: usize> Field<[u8; N]> for String {
    fn from_raw(raw: [u8; N]) -> Self {
        field::read(&raw).into_owned()
    }

    fn read(fields: &mut Fields, _: &'static str) -> Result<Self, Problem> {
        fields.remark(N)
    }

    fn write(&self, writer: &mut Writer, name: &'static str) -> Result<(), Problem> {
        writer.text(name, self, N)
    }
}

impl Field<u8> for char {
    fn from_raw(raw: u8) -> Self {
        raw.into()
    }

    fn read(fields: &mut Fields, _: &'static str) -> Result<Self, Problem> {
        Ok(fields.remark(1)?.chars().next().unwrap_or(' '))
    }

    fn write(&self, writer: &mut Writer, name: &'static str) -> Result<(), Problem> {
        writer.text(name, &self.to_string(), 1)
    }
}

impl Field<[u8; 8]> for Format {
    fn from_raw(raw: [u8; 8]) -> Self {
        Self::from_bytes(raw)
    }

    fn read(fields: &mut Fields, name: &'static str) -> Result<Self, Problem> {
        fields.format(name)
    }

    fn write(&self, writer: &mut Writer, name: &'static str) -> Result<(), Problem> {
        writer.characters(name, &self.to_bytes())
    }
}

impl Field<[u8; 8]> for Authenticator {
    fn from_raw(_: [u8; 8]) -> Self {
        Self::default()
    }

    fn read(fields: &mut Fields, _: &'static str) -> Result<Self, Problem> {
        Ok(Self(fields.remark(8)?.into()))
    }

    fn write(&self, writer: &mut Writer, field: &'static str) -> Result<(), Problem> {
        // The usual error would name one of its characters.
        let why = "it does not fit 8 bytes of this character set".to_owned();
        writer.text(field, &self.0, 8).map_err(|_| Problem::Unwritable { field, why })
    }
}

/// Declares a bridge's header from the fields of IBM's structure that follow its CodedCharSetId, in their order.
///
/// The widths and defaults are those of the bindings, and the build fails if the order is not.
macro_rules! bridge_header {
    (
        $(#[$about:meta])*
        $name:ident = $raw:ident {
            $($(#[$doc:meta])* $visibility:vis $field:ident: $type:ty = $raw_field:ident,)*
        }
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$doc])* #[doc = concat!("\n\n`", stringify!($raw_field), "` in C.")] $visibility $field: $type,)*
        }

        const _: () = {
            let mut offset = std::mem::offset_of!($raw, Format);
            $(
                assert!(offset == std::mem::offset_of!($raw, $raw_field));
                offset += size_of_val(&$raw::DEFAULT.$raw_field);
            )*
            assert!(offset == size_of::<$raw>());
        };

        /// IBM's defaults.
        impl Default for $name {
            fn default() -> Self {
                Self { $($field: Field::from_raw($raw::DEFAULT.$raw_field),)* }
            }
        }

        impl $name {
            /// Reads the fields after StrucLength. Those that an older version lacks keep their defaults.
            pub(super) fn read(fields: &mut Fields) -> Result<Self, Problem> {
                fn read<Raw, T: Field<Raw>>(default: Raw, fields: &mut Fields, name: &'static str) -> Result<T, Problem> {
                    if fields.reader.rest().is_empty() { Ok(T::from_raw(default)) } else { T::read(fields, name) }
                }
                // Encoding and CodedCharSetId are reserved.
                fields.reader.bytes(8)?;
                Ok(Self { $($field: read($raw::DEFAULT.$raw_field, fields, stringify!($raw_field))?,)* })
            }

            pub(super) fn write(&self, mut writer: Writer) -> Result<Vec<u8>, Problem> {
                fn write<Raw>(_: Raw, value: &impl Field<Raw>, writer: &mut Writer, name: &'static str) -> Result<(), Problem> {
                    value.write(writer, name)
                }
                let raw = $raw::DEFAULT;
                writer.characters("StrucId", &raw.StrucId)?;
                [raw.Version, raw.StrucLength, raw.Encoding, raw.CodedCharSetId].into_iter().for_each(|number| writer.int(number));
                $(write(raw.$raw_field, &self.$field, &mut writer, stringify!($raw_field))?;)*
                Ok(writer.finish())
            }
        }
    };
}
pub(super) use bridge_header;

use crate::types::{Format, Result, field};
