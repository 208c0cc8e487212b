//! Lists the sessions that match a query. It scans the indexed text, from the newest session back.

use anyhow::Result;

use super::index::Transcript;
use super::{Filter, Index, trigrams};
use crate::model::agent::whole_second;
use crate::model::search::{Query, fold_case};
use crate::model::session::SessionSummary;

/// `live` is false in each result.
pub fn search(index: &Index, query: &Query, filter: &Filter, limit: usize) -> Result<Vec<SessionSummary>> {
    index.read(|| {
        let (mut results, mut is_wanted) = (Vec::new(), filter.to_test(index));
        let words: Vec<&[u8]> = query.words().filter(|word| word.len() >= trigrams::LENGTH).collect();
        let candidates = index.database.candidates(&words)?;
        let mut look_in_text = index.database.searcher()?;
        for transcript in index.sessions().filter(|transcript| is_wanted(transcript)) {
            if results.len() == limit {
                break;
            }
            let (id, title) = (transcript.found.id, transcript.entry.title.as_deref().unwrap_or_default());
            let mut matcher = query.matcher();
            matcher.look_in(fold_case(title).as_bytes());
            if words.iter().zip(&candidates).all(|(word, sources)| sources.contains(&id) || !matcher.is_missing(word)) {
                look_in_text(id, &mut matcher)?;
            }
            if matcher.has_found_all() {
                let text = (!query.is_empty()).then(|| index.database.text(id)).transpose()?;
                let snippet = text.and_then(|text| query.snippet(&text).or_else(|| query.snippet(title)));
                results.push(SessionSummary { snippet, ..summary(transcript) });
            }
        }
        Ok(results)
    })
}

pub(super) fn summary(Transcript { found, entry }: &Transcript) -> SessionSummary {
    SessionSummary {
        session_id: entry.session.clone(),
        kind: found.home.kind.clone(),
        project_path: entry.folder.clone(),
        branch: entry.branch.clone(),
        title: entry.title.clone().unwrap_or_default(),
        last_active: whole_second(entry.last_active),
        live: false,
        snippet: None,
    }
}
