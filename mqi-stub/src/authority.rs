//! Authority records, as `SET AUTHREC` writes them.

use std::collections::BTreeMap;

use mqi_sys::MQLONG;

use crate::pattern::{self, Wildcard};

/// A set of authorities, as bits in the order of `NAMES`.
pub(crate) type Rights = u32;

const NAMES: &str = "ALTUSR BROWSE CONNECT GET INQ PUB PUT RESUME SET SUB PASSID PASSALL SETID SETALL \
                     CHG CLR DLT DSP CTRL CTRLX SYSTEM CRT";
const ALL_MQI: Rights = (1 << 14) - 1;
const ALL_ADMIN: Rights = 0b11_1111 << 14;
/// It leaves out CRT.
pub(crate) const ALL: Rights = (1 << 21) - 1;

/// The authorities that a word of `AUTHADD` stands for.
pub(crate) fn rights(word: &str) -> Option<Rights> {
    match word {
        "NONE" => Some(0),
        "ALL" => Some(ALL),
        "ALLMQI" => Some(ALL_MQI),
        "ALLADM" => Some(ALL_ADMIN),
        _ => NAMES.split(' ').position(|name| name == word).map(|bit| 1 << bit),
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entity {
    Principal(String),
    Group(String),
}

/// For each type of object and each entity, what it holds under each profile.
#[derive(Clone, Default)]
pub(crate) struct Authorities(BTreeMap<(MQLONG, Entity), BTreeMap<String, Rights>>);

impl Authorities {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn profiles(&mut self, object_type: MQLONG, entity: Entity) -> &mut BTreeMap<String, Rights> {
        self.0.entry((object_type, entity)).or_default()
    }

    /// Drops the records that name a deleted object.
    pub(crate) fn forget(&mut self, object_type: MQLONG, name: &str) {
        self.0
            .iter_mut()
            .filter(|(key, _)| key.0 == object_type)
            .for_each(|(_, profiles)| _ = profiles.remove(name));
    }

    /// Only the most specific profile that matches counts. CRT is held for a whole type of object.
    pub(crate) fn held(&self, entity: Entity, object_type: MQLONG, name: &str) -> Rights {
        let Some(profiles) = self.0.get(&(object_type, entity)) else { return 0 };
        let matching = profiles.iter().filter(|(profile, _)| covers(profile, name));
        let best = matching.min_by_key(|(profile, _)| vagueness(profile)).map_or(0, |(_, held)| *held);
        profiles.values().fold(best, |all, held| all | held & !ALL)
    }
}

/// `?` is one character, `*` any part of one qualifier, and `**` any number of qualifiers.
fn covers(profile: &str, name: &str) -> bool {
    let [profile, name] = [profile, name].map(|text| text.split('.').collect::<Vec<_>>());
    let wildcard = |c| match c {
        '*' => Wildcard::Many,
        '?' => Wildcard::One,
        c => Wildcard::Exactly(c),
    };
    let fits = |qualifier: &&str, part: &&str| {
        pattern::is_like(qualifier, &part.chars().map(wildcard).collect::<Vec<_>>())
    };
    pattern::matches(&name, &profile, |part| *part == "**", fits)
}

/// Profiles compare from the left: a plain character, then `?`, then `*`, then `**`.
fn vagueness(profile: &str) -> Vec<usize> {
    let rank = |c| "?*#".find(c).map_or(0, |at| at + 1);
    profile.replace("**", "#").chars().map(rank).collect()
}
