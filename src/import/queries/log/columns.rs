//! What a column can mean, and the user's choice of headings.

use crate::json::Quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Query,
    Database,
    Schema,
    Session,
    Time,
    Sequence,
    Status,
    Error,
    TargetDatabase,
    TargetSchema,
    TargetTable,
    /// The type of the statement, or PostgreSQL's command tag.
    Kind,
    /// The id by which the jobs of a BigQuery script name it.
    Job,
    /// The script that a BigQuery job is part of.
    Parent,
    /// The statement that Trino ran for an EXECUTE.
    Prepared,
    Severity,
    /// The statement that an error of PostgreSQL is about.
    FailedQuery,
    SessionStart,
}

impl Role {
    pub(super) const COUNT: usize = Self::SessionStart as usize + 1;

    /// The roles that `--column` takes.
    pub(super) const NAMED: [(Self, &'static str); 11] = [
        (Self::Query, "query"),
        (Self::Database, "database"),
        (Self::Schema, "schema"),
        (Self::Session, "session"),
        (Self::Time, "time"),
        (Self::Sequence, "sequence"),
        (Self::Status, "status"),
        (Self::Error, "error"),
        (Self::TargetDatabase, "target-database"),
        (Self::TargetSchema, "target-schema"),
        (Self::TargetTable, "target-table"),
    ];

    pub(super) fn name(self) -> Option<&'static str> {
        Self::NAMED.iter().find(|(role, _)| *role == self).map(|(_, name)| *name)
    }

    /// What follows when a log lacks it.
    pub(super) fn loss(self) -> &'static str {
        match self {
            Self::Database | Self::Schema => "names are completed from the options alone",
            Self::Session => "temporary tables are not followed from query to query",
            Self::Time => "the order of the queries is not known",
            Self::Status | Self::Error | Self::Severity | Self::FailedQuery => "failed queries may count too",
            Self::TargetDatabase | Self::TargetSchema | Self::TargetTable => "plain queries fill no table",
            _ => "it is not used",
        }
    }
}

/// The headings that the user has given to roles, in place of a warehouse's own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    pub(super) chosen: Vec<(Role, String)>,
}

impl Columns {
    /// An empty heading says that the log has no such column. The error is a message.
    pub(crate) fn set(&mut self, role: &str, heading: &str) -> Result<(), String> {
        let Some(&(role, _)) = Role::NAMED.iter().find(|(_, name)| plain(name) == plain(role)) else {
            let names = Role::NAMED.map(|(_, name)| name).join(", ");
            return Err(format!("{} is no role of a column; the roles are {names}", Quoted(role)));
        };
        if role == Role::Query && plain(heading).is_empty() {
            return Err("the role query needs a heading".to_owned());
        }
        self.chosen.retain(|(earlier, _)| *earlier != role);
        self.chosen.push((role, heading.trim().to_owned()));
        Ok(())
    }
}

/// The form in which headings are compared, so that `QUERY_TEXT`, `Query Text` and `queryText` are one.
pub(super) fn plain(heading: &str) -> String {
    let mut form = String::new();
    push_plain(&mut form, heading);
    form
}

pub(super) fn push_plain(form: &mut String, heading: &str) {
    if heading.is_ascii() {
        let kept = heading.bytes().filter(u8::is_ascii_alphanumeric);
        form.extend(kept.map(|byte| char::from(byte.to_ascii_lowercase())));
    } else {
        form.extend(heading.chars().filter(|each| each.is_alphanumeric()).flat_map(char::to_lowercase));
    }
}
