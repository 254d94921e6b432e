//! The statements that mean something only between the queries of a session, and so nothing to the analyser.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    /// What a pool sends before it lends a connection again.
    DiscardAll,
    DiscardTemporary,
    ResetDefaults,
    /// `SET LOCAL`, which holds until the transaction ends.
    SetLocal,
    EndTransaction,
}

impl Control {
    pub(super) fn of(text: &str) -> Option<Self> {
        let words = text.split(|each: char| each.is_whitespace() || ";=".contains(each));
        let words: Vec<_> =
            words.filter(|word| !word.is_empty()).take(6).map(str::to_ascii_lowercase).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["discard", "all"] => Some(Self::DiscardAll),
            ["discard", "temp" | "temporary"] => Some(Self::DiscardTemporary),
            ["reset", "all" | "search_path"]
            | ["set", "search_path", .., "default"]
            | ["set", "session", "search_path", .., "default"] => Some(Self::ResetDefaults),
            ["set", "local", ..] => Some(Self::SetLocal),
            ["commit" | "rollback" | "end" | "abort"]
            | ["commit" | "rollback" | "end" | "abort", "work" | "transaction"] => Some(Self::EndTransaction),
            _ => None,
        }
    }
}
