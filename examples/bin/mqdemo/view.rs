//! The demo's output: a live table on a terminal, and plain lines elsewhere.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::mpsc::Receiver;
use std::time::Instant;

use console::style;
use mqi_samples::Screen;
use mqi_stub::{MemberStatus, Status};

use crate::fleet::{APPLICATIONS, INSTANCES};
use crate::tally::Tally;

const NOTICE: &str = "This demo runs on mqi-stub, an in-memory test double, not on IBM MQ.";
/// The frame then fits a terminal of 24 lines.
const EVENTS_SHOWN: usize = 9;
const MEMBERS_SHOWN: usize = 4;

pub(crate) struct View<'a> {
    tally: &'a Tally,
    events: Receiver<String>,
    start: Instant,
    screen: Option<Screen>,
    scene: &'static str,
    recent: VecDeque<String>,
}

impl<'a> View<'a> {
    pub(crate) fn new(tally: &'a Tally, events: Receiver<String>) -> io::Result<Self> {
        writeln!(io::stdout(), "{NOTICE}")?;
        let recent = VecDeque::from(vec![String::new(); EVENTS_SHOWN]);
        Ok(Self { tally, events, start: Instant::now(), screen: Screen::open(), scene: "", recent })
    }

    pub(crate) fn announce(&mut self, scene: &'static str) -> io::Result<()> {
        self.scene = scene;
        self.note(&style(scene).bold().yellow().to_string())
    }

    pub(crate) fn settled(&mut self, status: &Status) -> io::Result<()> {
        let [requesters, responders] = APPLICATIONS.map(|name| status.spread(name));
        self.note(
            &style(format!("Spread: requesters {requesters:?}, responders {responders:?}"))
                .green()
                .to_string(),
        )
    }

    pub(crate) fn update(&mut self, status: &Status) -> io::Result<()> {
        self.note_events()?;
        let frame = self.frame(status);
        self.screen.as_mut().map_or(Ok(()), |screen| screen.draw(&frame))
    }

    pub(crate) fn note_events(&mut self) -> io::Result<()> {
        while let Ok(event) = self.events.try_recv() {
            self.note(&event)?;
        }
        Ok(())
    }

    fn note(&mut self, text: &str) -> io::Result<()> {
        let line = format!("{:4.1}s {text}", self.start.elapsed().as_secs_f64());
        if self.screen.is_none() {
            return writeln!(io::stdout(), "{line}");
        }
        self.recent.pop_front();
        self.recent.push_back(line);
        Ok(())
    }

    fn frame(&self, status: &Status) -> String {
        let Tally { answered, resent, moves, reconnects, .. } = self.tally;
        let headings = format!("{:8}{:10}{:18}{}", "MEMBER", "STATE", "REQUESTERS", "RESPONDERS");
        let mut lines = vec![String::new(), style(self.scene).bold().yellow().to_string(), String::new()];
        lines.push(style(headings).bold().to_string());
        lines.extend((0..MEMBERS_SHOWN).map(|index| status.members.get(index).map(row).unwrap_or_default()));
        let [answered, resent, moves, reconnects] =
            [answered, resent, moves, reconnects].map(|count| count.get());
        lines.push(format!(
            "\n{answered} answered, {resent} resent, {moves} moves, {reconnects} reconnects\n"
        ));
        lines.extend(self.recent.iter().cloned());
        lines.join("\n") + "\n\n"
    }
}

fn row(member: &MemberStatus) -> String {
    let state = if member.running { style("running").green() } else { style("down").red() };
    let [requesters, responders] = APPLICATIONS.map(|name| {
        let count = member.count(name);
        format!("{count:2} {:INSTANCES$}", "■".repeat(count))
    });
    format!("{:8}{state:10}{:18}{}", member.name, style(requesters).cyan(), style(responders).magenta())
}
