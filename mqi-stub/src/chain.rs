//! Message data taken apart into its headers and its payload.

use mqi::headers::{Header, Headers, Rfh2};
use mqi::{Ccsid, Encoding, Format, Layout};
use mqi_sys::*;

use crate::folders;
use crate::property::Property;
use crate::reason::{Result, explain};

pub(crate) fn layout_of(md: &MQMD) -> Layout {
    Layout {
        format: Format::from_bytes(md.Format),
        ccsid: Ccsid(md.CodedCharSetId),
        encoding: Encoding(md.Encoding),
    }
}

/// Any header but an MQDLH or an MQRFH2 counts as the start of the payload.
pub(crate) struct Chain {
    pub headers: Vec<Header>,
    pub layout: Layout,
    pub payload: Vec<u8>,
}

impl Chain {
    pub(crate) fn parse(md: &MQMD, data: &[u8]) -> Result<Self> {
        let mut reader = Headers::new(layout_of(md), data);
        let mut headers = Vec::new();
        loop {
            let (layout, payload) = reader.remaining();
            let invalid = match layout.format {
                Format::RFH2 => MQRC_RFH_ERROR,
                Format::DEAD_LETTER => MQRC_DLH_ERROR,
                _ => return Ok(Self { headers, layout, payload: payload.to_vec() }),
            };
            headers.push(reader.next().ok_or(invalid)?.map_err(|_| invalid)?);
        }
    }

    /// Takes the header of the CICS or IMS bridge off the payload, for its conversion.
    pub(crate) fn open_bridge_header(&mut self) -> Result<()> {
        if [Format::CICS, Format::IMS].contains(&self.layout.format) {
            let mut reader = Headers::new(self.layout, &self.payload);
            self.headers.push(reader.next().and_then(|header| header.ok()).ok_or(MQRC_FORMAT_ERROR)?);
            let (layout, payload) = reader.remaining();
            (self.layout, self.payload) = (layout, payload.to_vec());
        }
        Ok(())
    }

    /// Writes the headers in `ccsid` and `encoding`, and describes the result in `md`.
    pub(crate) fn assemble(self, md: &mut MQMD, ccsid: Ccsid, encoding: MQLONG) -> Result<Vec<u8>> {
        let (mut layout, mut data) = (self.layout, self.payload);
        for header in self.headers.into_iter().rev() {
            let encoded = header.encode_before(layout, ccsid, Encoding(encoding));
            let (own, bytes) = encoded.map_err(|error| explain(MQRC_HEADER_ERROR, error))?;
            data.splice(..0, bytes);
            layout = own;
        }
        (md.Format, md.CodedCharSetId, md.Encoding) =
            (layout.format.to_bytes(), layout.ccsid.0, layout.encoding.0);
        Ok(data)
    }

    /// Removes the property folders, and any MQRFH2 that held nothing else. `None` if there were none.
    pub(crate) fn take_properties(&mut self) -> Result<Option<Vec<Property>>> {
        let mut found: Option<Vec<Property>> = None;
        for mut header in std::mem::take(&mut self.headers) {
            if let Header::Rfh2(rfh2) = &mut header
                && !rfh2.folders.is_empty()
            {
                for folder in std::mem::take(&mut rfh2.folders) {
                    match folders::read(&folder)? {
                        Some(properties) => found.get_or_insert_default().extend(properties),
                        None => rfh2.folders.push(folder),
                    }
                }
                if rfh2.folders.is_empty() {
                    continue;
                }
            }
            self.headers.push(header);
        }
        Ok(found)
    }

    /// Adds properties to the first MQRFH2, or to a new one behind the other headers.
    pub(crate) fn add_properties(&mut self, properties: &[Property]) {
        let folders = folders::write(properties);
        match self.headers.iter_mut().find(|header| matches!(header, Header::Rfh2(_))) {
            Some(Header::Rfh2(header)) => header.folders.extend(folders),
            _ => self.headers.push(Header::Rfh2(Rfh2 { folders, ..Rfh2::new(self.layout) })),
        }
    }
}
