//! Carries out commands on a catalog.

use std::collections::BTreeMap;

use mqi_sys::pcf::*;
use mqi_sys::*;

use super::syntax::{Command, Parameter};
use super::vocabulary::{self, in_full};
use crate::attributes::{Attributes, Kind};
use crate::authority::{self, Entity, Rights};
use crate::catalog::{self, Catalog};
use crate::selector::Selector;
use crate::{Quirks, field};

/// What stands in the way of deleting or clearing an object.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub is_open: bool,
    pub has_messages: bool,
}

/// A script's effect on one queue manager.
pub(crate) struct Run {
    pub catalog: Catalog,
    pub usage: BTreeMap<catalog::Key, Usage>,
    /// The queues whose messages are to go.
    pub emptied: Vec<String>,
    /// Each with its line.
    pub skipped: Vec<(usize, String)>,
}

/// `Ok(Some(_))` says what was not acted on.
type Outcome = Result<Option<String>, String>;

/// The parameters of a command that have yet to be used.
struct Parameters<'a>(BTreeMap<&'a str, Option<&'a [String]>>);

impl<'a> Parameters<'a> {
    fn of(list: &'a [Parameter]) -> Result<Self, String> {
        let mut map = BTreeMap::new();
        for Parameter { keyword, values } in list {
            if values.is_some()
                && ["REPLACE", "NOREPLACE", "PURGE", "NOPURGE", "FORCE"].contains(&in_full(keyword))
            {
                return Err(format!("{keyword} takes no value"));
            }
            let opposite = keyword.strip_prefix("NO").map_or(format!("NO{keyword}"), str::to_owned);
            if map.insert(in_full(keyword), values.as_deref()).is_some() || map.contains_key(&*opposite) {
                return Err(format!("{keyword} is given twice"));
            }
        }
        Ok(Self(map))
    }

    fn flag(&mut self, keyword: &str) -> bool {
        self.0.remove(keyword).is_some()
    }

    fn list(&mut self, keyword: &str) -> &'a [String] {
        self.0.remove(keyword).flatten().unwrap_or_default()
    }

    fn one(&mut self, keyword: &str) -> Result<Option<&'a str>, String> {
        self.0.remove(keyword).map(|values| single(keyword, values)).transpose()
    }

    fn finish(mut self) -> Outcome {
        self.0.retain(|keyword, _| !["IGNSTATE", "CMDSCOPE", "QSGDISP", "SERVCOMP"].contains(keyword));
        self.0.keys().next().map_or(Ok(None), |keyword| Err(format!("it has no parameter {keyword}")))
    }
}

fn single<'a>(keyword: &str, values: Option<&'a [String]>) -> Result<&'a str, String> {
    match values {
        Some([value]) => Ok(value),
        _ => Err(format!("{keyword} takes one value, in quotes if it has blanks")),
    }
}

fn skip(why: &str) -> Outcome {
    Ok(Some(why.to_owned()))
}

impl Run {
    pub(crate) fn of(
        commands: &[Command],
        catalog: Catalog,
        usage: BTreeMap<catalog::Key, Usage>,
    ) -> Result<Self, (usize, String)> {
        let mut run = Self { catalog, usage, emptied: Vec::new(), skipped: Vec::new() };
        for Command { line, parameters } in commands {
            let [verb, object] =
                [0, 1].map(|at| parameters.get(at).map_or("", |word| in_full(&word.keyword)));
            if !vocabulary::is_command(verb, object) || parameters[0].values.is_some() {
                let hint = "comments start with *, and a command that goes on ends its line with +";
                return Err((
                    *line,
                    format!("`{}` is not a command: {hint}", [verb, object].join(" ").trim()),
                ));
            }
            let name = parameters[1].values.as_deref();
            let label =
                format!("{verb} {object}{}", name.map_or(String::new(), |name| format!("({})", name[0])));
            match Parameters::of(&parameters[2..]).and_then(|rest| run.command(verb, object, name, rest)) {
                Ok(skipped) => run.skipped.extend(skipped.map(|why| (*line, format!("{label}: {why}")))),
                Err(problem) => return Err((*line, format!("{label}: {problem}"))),
            }
        }
        Ok(run)
    }

    fn command(
        &mut self,
        verb: &str,
        object: &str,
        name: Option<&[String]>,
        mut rest: Parameters<'_>,
    ) -> Outcome {
        let kind = match (verb, object, vocabulary::kind(object)) {
            ("SET" | "DELETE", "AUTHREC", _) => return self.authority_record(verb == "SET", rest),
            // Changes take effect at once.
            ("REFRESH", "SECURITY", _) => return Ok(None),
            ("ALTER", "QMGR", _) => return set_attributes(&mut self.catalog.queue_manager, rest),
            ("DEFINE" | "ALTER" | "DELETE" | "CLEAR", _, Some(kind)) if !rest.flag("SUBID") => kind,
            _ => return skip("the stub does not model this command"),
        };
        let name = single(object, name)?.trim_end();
        if let ("DEFINE" | "ALTER", Some((keyword, modelled, others))) = (verb, vocabulary::types(kind)) {
            match rest.one(keyword)? {
                Some(given) if given == modelled => {}
                Some(given) if others.split(' ').any(|other| other == given) => {
                    return skip(&format!("the stub models only {keyword}({modelled})"));
                }
                _ => return Err(format!("it needs {keyword}, one of {modelled} {others}")),
            }
        }
        let longest = if kind == Kind::Channel { MQ_CHANNEL_NAME_LENGTH } else { MQ_OBJECT_NAME_LENGTH };
        if kind != Kind::Subscription && (!field::is_object_name(name) || name.len() > longest as usize) {
            return Err(format!("a name has 1 to {longest} letters, digits and . / _ %"));
        }
        let existing = self.catalog.get(kind, name).cloned();
        match (verb, existing) {
            (_, Some(other)) if other.kind != kind => Err("a queue of another type has that name".into()),
            ("DEFINE", existing) => self.define(kind, name, existing, rest),
            ("ALTER", Some(object)) => self.store(object, rest),
            ("DELETE" | "CLEAR", Some(_)) => self.remove(kind, name, verb == "DELETE", rest),
            ("DELETE", None) => skip("there is no such object to delete"),
            _ if name.starts_with("SYSTEM.") => skip("the stub does not have this system object"),
            _ => Err("there is no such object; a name that is not in quotes is read in upper case".into()),
        }
    }

    fn define(
        &mut self,
        kind: Kind,
        name: &str,
        old: Option<Attributes>,
        mut rest: Parameters<'_>,
    ) -> Outcome {
        let replaces = rest.flag("REPLACE") | self.catalog.provisional.remove(&catalog::key(kind, name));
        rest.flag("NOREPLACE");
        if old.is_some() && !replaces {
            return Err("it exists already, and the command has no REPLACE".into());
        }
        let like = rest.one("LIKE")?;
        let pattern = self.catalog.get(kind, like.unwrap_or(catalog::default_object(kind)));
        let object = match (pattern.filter(|pattern| pattern.kind == kind), like) {
            (Some(pattern), _) => Attributes::like(kind, name, pattern),
            (None, Some(like)) if !like.starts_with("SYSTEM.") => {
                return Err(format!("LIKE names {like}, and there is no such object of this type"));
            }
            (None, _) => Attributes::new(kind, name),
        };
        self.store(object, rest)
    }

    fn store(&mut self, mut object: Attributes, rest: Parameters<'_>) -> Outcome {
        let skipped = set_attributes(&mut object, rest)?;
        let topic = object.text(MQCA_TOPIC_STRING);
        let before = self.catalog.get(Kind::Topic, object.name()).map(|old| old.text(MQCA_TOPIC_STRING));
        match object.kind {
            Kind::Topic if before.is_some_and(|before| before != topic) => {
                return Err("a topic's TOPICSTR cannot be changed; delete the topic first".into());
            }
            Kind::Topic if topic.is_empty() && !object.name().starts_with("SYSTEM.") => {
                return Err("it needs a TOPICSTR".into());
            }
            Kind::Topic if !topic.is_empty() => {
                let is_twin = |other: &&Attributes| {
                    other.text(MQCA_TOPIC_STRING) == topic && other.name() != object.name()
                };
                if let Some(twin) = self.catalog.all(Kind::Topic).find(is_twin) {
                    return Err(format!("{} has that topic string already", twin.name()));
                }
            }
            Kind::Subscription => self.check_subscription(&object)?,
            _ => {}
        }
        self.catalog.insert(object);
        Ok(skipped)
    }

    fn check_subscription(&self, subscription: &Attributes) -> Result<(), String> {
        let [object, string, queue] =
            [MQCA_TOPIC_NAME, MQCA_TOPIC_STRING, MQCACF_DESTINATION].map(|id| subscription.text(id));
        let topic = self
            .catalog
            .topic_string(object, string)
            .map_err(|_| "it needs a TOPICSTR, or a TOPICOBJ that exists")?;
        let (queue, role) = match subscription.integer(MQIACF_DESTINATION_CLASS) {
            MQDC_MANAGED => (self.catalog.managed_model(&topic, true), "its topic's MDURMDL"),
            _ => (queue, "its DEST"),
        };
        if subscription.text(MQCACF_DESTINATION_Q_MGR).is_empty()
            && self.catalog.get(Kind::Local, queue).is_none()
        {
            return Err(format!("{role} is '{queue}', and there is no such queue"));
        }
        if self.usage(Kind::Subscription, subscription.name()).is_open {
            return Err("an application has it open".into());
        }
        let selector = Selector::parse(subscription.text(MQCACF_SUB_SELECTOR), Quirks::default());
        selector.map(drop).map_err(|_| "its SELECTOR is not valid".into())
    }

    fn usage(&self, kind: Kind, name: &str) -> Usage {
        self.usage.get(&catalog::key(kind, name)).copied().unwrap_or_default()
    }

    fn remove(&mut self, kind: Kind, name: &str, deletes: bool, mut rest: Parameters<'_>) -> Outcome {
        let (usage, purges) = (self.usage(kind, name), rest.flag("PURGE") || !deletes);
        if rest.one("CHLTABLE")? == Some("CLNTTBL") {
            return skip("the stub has no client-connection channels");
        }
        if usage.is_open {
            return Err("an application has it open".into());
        }
        if usage.has_messages && !purges {
            return Err("it has messages, and the command has no PURGE".into());
        }
        self.emptied.extend((kind == Kind::Local).then(|| name.to_owned()));
        self.usage.remove(&catalog::key(kind, name));
        if deletes {
            self.catalog.objects.remove(&catalog::key(kind, name));
            if rest.one("AUTHREC")? != Some("NO") {
                self.catalog.authorities.forget(kind.naming().0, name);
            }
        }
        rest.flag("NOPURGE");
        rest.finish()
    }

    fn authority_record(&mut self, sets: bool, mut rest: Parameters<'_>) -> Outcome {
        let object_type = rest.one("OBJTYPE")?.and_then(vocabulary::object_type);
        let object_type = object_type.ok_or("it needs an OBJTYPE, such as QMGR, QUEUE or TOPIC")?;
        let profile = match rest.one("PROFILE")? {
            _ if object_type == MQOT_Q_MGR => "**",
            profile => profile.ok_or("it needs a PROFILE")?,
        };
        let principals = rest.list("PRINCIPAL").iter().cloned().map(Entity::Principal);
        let entities: Vec<_> =
            principals.chain(rest.list("GROUP").iter().cloned().map(Entity::Group)).collect();
        if entities.is_empty() {
            return Err("it needs a PRINCIPAL or a GROUP".into());
        }
        let mut rights = |keyword| -> Result<Rights, String> {
            let is_misplaced =
                |word| object_type == MQOT_Q && ["PUB", "SUB", "RESUME", "CONNECT"].contains(&word);
            let right = |word: &'_ str| authority::rights(word).ok_or(format!("{word} is not an authority"));
            let words = rest.list(keyword).iter().map(String::as_str);
            if let Some(word) = words.clone().find(|word| is_misplaced(*word)) {
                return Err(format!("{word} is not an authority on a queue"));
            }
            words.map(right).try_fold(0, |all, right| Ok(all | right?))
        };
        let (added, removed) = (rights("AUTHADD")?, rights("AUTHRMV")?);
        rest.finish()?;
        if profile.matches("**").count() > 1 {
            return Err("a profile may have ** only once".into());
        }
        // MQ refuses such a record, and a script that defines the queue later leaves it without one.
        let is_specific =
            !profile.contains(['*', '?']) && !profile.starts_with(['@']) && !profile.starts_with("SYSTEM.");
        let exists = self.catalog.objects.contains_key(&(object_type, profile.to_owned()));
        if sets && is_specific && !exists && [MQOT_Q, MQOT_TOPIC].contains(&object_type) {
            return Err(format!("there is no object {profile}; define it first, or use a generic profile"));
        }
        for entity in entities {
            let profiles = self.catalog.authorities.profiles(object_type, entity);
            if sets {
                let held = profiles.entry(profile.to_owned()).or_default();
                *held = *held & !removed | added;
            } else {
                profiles.remove(profile);
            }
        }
        Ok(None)
    }
}

fn set_attributes(object: &mut Attributes, mut rest: Parameters<'_>) -> Outcome {
    rest.0.retain(|keyword, _| !["FORCE", "IGNSTATE"].contains(keyword));
    let mut inert = Vec::new();
    for (keyword, values) in rest.0 {
        let value = values.map(|values| values.join(","));
        if !object.set_keyword(keyword, value.as_deref())? {
            inert.push(keyword);
        } else if values.is_some() {
            single(keyword, values)?;
        }
    }
    object.touch();
    Ok((!inert.is_empty()).then(|| format!("applied, but the stub does not act on {}", inert.join(", "))))
}
