//! Random messages, whole and damaged. The seeds are fixed, so that a failure repeats.

use mqi::headers::{DeadLetterHeader, Header, Headers, Rfh2};
use mqi::pcf::{Operator, Parameter, Pcf};
use mqi::{Ccsid, Encoding, Format, Layout, Reason};

use crate::invariants;
use crate::raw::ENCODINGS;

const SEEDS: u64 = 1000;
const MUTANTS: usize = 20;

#[test]
fn pcf_round_trips() {
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let (message, encoding) = (random.pcf(), random.pick(ENCODINGS));
        let bytes = message.encode(encoding).unwrap();
        assert_eq!(bytes.len() % 4, 0, "seed {seed}");
        assert_eq!(Pcf::parse(&bytes, encoding), Ok(message), "seed {seed}");
        let cut = random.below(bytes.len());
        assert!(Pcf::parse(&bytes[..cut], encoding).is_err(), "seed {seed}");
    }
}

#[test]
fn chains_of_headers_round_trip() {
    for seed in 0..SEEDS {
        let (layout, expected, bytes) = Random(seed).chain();
        let mut headers = Headers::new(layout, &bytes);
        assert_eq!(headers.by_ref().collect::<Result<Vec<_>, _>>(), Ok(expected), "seed {seed}");
        assert_eq!(headers.remaining(), (Layout::native(Format::STRING), &b"body"[..]), "seed {seed}");
    }
}

#[test]
fn damaged_pcf_is_read_consistently_or_refused() {
    damage(|random| {
        let encoding = random.pick(ENCODINGS);
        let ccsid = Ccsid(random.pick([1208, 819, 500]));
        (random.pcf().encode(encoding).unwrap(), move |bytes: &[u8]| invariants::pcf(bytes, encoding, ccsid))
    });
}

#[test]
fn damaged_headers_are_read_consistently_or_refused() {
    damage(|random| {
        let (layout, _, bytes) = random.chain();
        (bytes, move |bytes: &[u8]| invariants::headers(layout, bytes))
    });
}

/// Checks mutants of each case, and that they exercise both outcomes.
fn damage<Check: Fn(&[u8]) -> bool>(case: impl Fn(&mut Random) -> (Vec<u8>, Check)) {
    let mut outcomes = [0; 2];
    for seed in 0..SEEDS {
        let mut random = Random(seed);
        let (bytes, check) = case(&mut random);
        for _ in 0..MUTANTS {
            outcomes[usize::from(check(&random.mutant(&bytes)))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > SEEDS), "refused and read: {outcomes:?}");
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn int(&mut self) -> i32 {
        self.next() as i32
    }

    fn below(&mut self, limit: usize) -> usize {
        self.next() as usize % limit
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)]
    }

    fn some<T>(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }

    /// At most `most` characters of up to four bytes each, with no padding at the end.
    fn text(&mut self, most: usize) -> String {
        let characters = self.some(most, |random| random.pick(['A', 'z', '.', '<', ' ', 'é', '€', '𝄞']));
        String::from_iter(characters).trim_end().into()
    }

    fn mutant(&mut self, original: &[u8]) -> Vec<u8> {
        let mut bytes = original.to_vec();
        let at = self.below(bytes.len() / 4) * 4;
        let awkward = self.pick([0, 1, 3, 8, 20, -1, -4, i32::MAX, i32::MIN, bytes.len() as i32]);
        match self.below(5) {
            0 => bytes[at..at + 4].copy_from_slice(&awkward.to_be_bytes()),
            1 => bytes[at..at + 4].copy_from_slice(&awkward.to_le_bytes()),
            2 => bytes[at + self.below(4)] ^= 1 << self.below(8),
            3 => drop(bytes.drain(at..at + 4)),
            _ => bytes.truncate(at + self.below(4)),
        }
        bytes
    }

    fn pcf(&mut self) -> Pcf {
        let mut message = Pcf::new(self.int(), self.int())
            .with_sequence(self.int(), self.pick([true, false]))
            .with_outcome(self.int(), Reason(self.int()));
        message.extend(self.some(8, Self::parameter));
        message
    }

    fn parameter(&mut self) -> Parameter {
        let (id, operator) = (self.int(), Operator(self.int()));
        match self.below(11) {
            0 => Parameter::int(id, self.int()),
            1 => Parameter::int64(id, self.next() as i64),
            2 => Parameter::ints(id, self.some(5, Self::int)),
            3 => Parameter::int64s(id, self.some(5, |random| random.next() as i64)),
            4 => Parameter::text(id, self.text(9)),
            5 => Parameter::texts(id, self.some(4, |random| random.text(5))),
            6 => Parameter::bytes(id, self.some(9, |random| random.next() as u8)),
            7 => Parameter::int_filter(id, operator, self.int()),
            8 => Parameter::text_filter(id, operator, self.text(9)),
            9 => Parameter::bytes_filter(id, operator, self.some(9, |random| random.next() as u8)),
            _ => Parameter::group(id, self.some(6, Self::parameter)),
        }
    }

    /// Headers in front of the text `body`: the layout of the first, all of them, and the bytes.
    fn chain(&mut self) -> (Layout, Vec<Header>, Vec<u8>) {
        let (mut layout, mut headers, mut bytes) = (Layout::native(Format::STRING), vec![], b"body".to_vec());
        for _ in 0..=self.below(4) {
            let encoding = self.pick(ENCODINGS);
            let (format, header, encoded) = self.header(layout, encoding);
            layout = Layout { format, ccsid: Ccsid::UTF_8, encoding };
            headers.insert(0, header);
            bytes = [encoded, bytes].concat();
        }
        (layout, headers, bytes)
    }

    fn header(&mut self, data: Layout, encoding: Encoding) -> (Format, Header, Vec<u8>) {
        if self.pick([true, false]) {
            let folders = self.some(3, |random| random.text(20));
            let folder_ccsid = Ccsid(self.pick([1208, 1200, 13488, 17584]));
            let header = Rfh2 { folders, folder_ccsid, flags: self.int(), data };
            return (Format::RFH2, Header::Rfh2(header.clone()), header.encode(encoding).unwrap());
        }
        let header = DeadLetterHeader {
            put_application_type: self.int(),
            put_application_name: self.text(7),
            put_date: self.text(2),
            put_time: self.text(2),
            ..DeadLetterHeader::new(Reason(self.int()), self.text(12), self.text(12), data)
        };
        (Format::DEAD_LETTER, Header::DeadLetter(header.clone()), header.encode(encoding).unwrap())
    }
}
