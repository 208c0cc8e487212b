//! Totals the tokens in the index. A reply that several sessions hold counts for the oldest of them.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::database::Reply;
use super::index::Transcript;
use super::projects::Projects;
use super::{Filter, Index};
use crate::model::text;
use crate::model::usage::{Grouping, Tokens, UsageReport, UsageRow};

const UNKNOWN: &str = "unknown";

pub fn report(index: &Index, filter: &Filter, grouping: Grouping, zone: &TimeZone) -> Result<UsageReport> {
    let mut is_wanted = filter.to_test(index);
    let transcripts: HashMap<i64, (&Transcript, bool)> =
        index.transcripts.iter().map(|each| (each.found.id, (each, is_wanted(each)))).collect();
    let since = filter.since.map_or(i64::MIN, Timestamp::as_second);
    let owners = Owners::new(index);
    let (mut projects, mut days) = (Projects::new(&index.removed_worktrees), Days::new(zone));
    let mut count =
        |totals: &mut Totals, source: i64, model: Option<&str>, replies: &mut dyn Iterator<Item = Reply>| {
            let Some(&(transcript, is_wanted)) = transcripts.get(&source) else { return };
            let (owner, age) = (owners.of(transcript), (transcript.found.source.created, source));
            let key = match grouping {
                Grouping::Day => None,
                Grouping::Project => projects.of(&owner.entry).and_then(Path::to_str),
                Grouping::Kind => Some(owner.found.home.kind.as_str()),
                Grouping::Model => model,
                Grouping::Session => Some(owner.entry.session.as_str()).filter(|id| !id.is_empty()),
            };
            let mut row = totals.row(key.unwrap_or(UNKNOWN));
            let mut day = 0..0;
            for reply in replies {
                if grouping == Grouping::Day && !day.contains(&reply.second) {
                    let date;
                    (date, day) = days.of(reply.second);
                    row = totals.row(&date.to_string());
                }
                totals.add(age, (is_wanted && reply.second >= since).then_some(row), &reply);
            }
        };
    let totals = index.read(|| {
        let mut totals = Totals { repeated: repeated_keys(index)?, ..Totals::default() };
        index.database.visit_usage(|source, model, replies| count(&mut totals, source, model, replies))?;
        Ok(totals)
    })?;

    let title = |key: &str| owners.0.get(key).filter(|_| grouping == Grouping::Session)?.entry.title.clone();
    let to_row = |(key, tokens): (String, Tokens)| UsageRow { title: title(&key), key: text::visible(&key), tokens };
    let mut rows: Vec<UsageRow> = totals.finish().filter(|(_, tokens)| tokens.sum() > 0).map(to_row).collect();
    rows.sort_by_cached_key(|row| (Reverse((grouping != Grouping::Day).then(|| row.tokens.sum())), row.key.clone()));
    let mut total = Tokens::default();
    rows.iter().for_each(|row| total += row.tokens);
    Ok(UsageReport { rows, total })
}

/// The keys of the replies that the index has more than once. Most are there once, and need no place in a map.
fn repeated_keys(index: &Index) -> Result<HashSet<u64>> {
    let mut keys = Vec::new();
    index.database.visit_usage(|_, _, replies| keys.extend(replies.map(|reply| reply.key).filter(|key| *key != 0)))?;
    keys.sort_unstable();
    Ok(keys.array_windows().filter(|[one, next]| one == next).map(|[key, _]| *key).collect())
}

/// The transcripts by their session's id.
struct Owners<'a>(HashMap<&'a str, &'a Transcript>);

impl<'a> Owners<'a> {
    fn new(index: &'a Index) -> Self {
        Self(index.transcripts.iter().rev().map(|each| (each.entry.session.as_str(), each)).collect())
    }

    /// The session that the user talked to. For a subagent, that is an ancestor.
    fn of(&self, transcript: &'a Transcript) -> &'a Transcript {
        let parent =
            |child: &&'a Transcript| self.0.get(child.entry.parent.as_deref().filter(|id| !id.is_empty())?).copied();
        std::iter::successors(Some(transcript), parent).take(16).last().unwrap_or(transcript)
    }
}

/// Finds the local date of a time, with the seconds that belong to that date.
struct Days<'a> {
    zone: &'a TimeZone,
    last: (Date, Range<i64>),
}

impl<'a> Days<'a> {
    fn new(zone: &'a TimeZone) -> Self {
        Self { zone, last: (Date::default(), 0..0) }
    }

    fn of(&mut self, second: i64) -> (Date, Range<i64>) {
        if !self.last.1.contains(&second) {
            let date = self.zone.to_datetime(Timestamp::from_second(second).unwrap_or_default()).date();
            let start = |date: Date| self.zone.to_timestamp(date.into()).map_or(second, Timestamp::as_second);
            self.last = (date, start(date)..date.tomorrow().map_or(second, start));
        }
        self.last.clone()
    }
}

/// When a transcript was created, and its key to break a tie.
type Age = (Timestamp, i64);

#[derive(Default)]
struct Totals {
    /// The index of each row in `sums`.
    rows: HashMap<String, usize>,
    sums: Vec<Tokens>,
    repeated: HashSet<u64>,
    /// For each repeated reply, the copy that counts: the last one in the oldest transcript.
    copies: HashMap<u64, (Age, Option<usize>, Tokens)>,
}

impl Totals {
    fn row(&mut self, key: &str) -> usize {
        self.rows.get(key).copied().unwrap_or_else(|| {
            self.rows.insert(key.to_owned(), self.sums.len());
            self.sums.push(Tokens::default());
            self.sums.len() - 1
        })
    }

    /// `row` is `None` for a reply that the filter leaves out. Its later copies are then left out too.
    fn add(&mut self, age: Age, row: Option<usize>, reply: &Reply) {
        if !self.repeated.contains(&reply.key) {
            row.into_iter().for_each(|row| self.sums[row] += reply.tokens);
        } else if self.copies.get(&reply.key).is_none_or(|(oldest, ..)| age <= *oldest) {
            self.copies.insert(reply.key, (age, row, reply.tokens));
        }
    }

    fn finish(mut self) -> impl Iterator<Item = (String, Tokens)> {
        for (_, row, tokens) in self.copies.into_values() {
            row.into_iter().for_each(|row| self.sums[row] += tokens);
        }
        self.rows.into_iter().map(move |(key, row)| (key, self.sums[row]))
    }
}
