//! The codes of the diagnostics that the importers write into documents.

use std::fmt;

macro_rules! diagnostic_codes {
    ($($variant:ident = $code:literal { meaning: $meaning:literal, advice: $advice:literal, })*) => {
        /// Why an importer could not give a statement's whole lineage, or what it assumed.
        ///
        /// A diagnostic is stored in a document, whereas a [`Finding`](crate::Finding) is reported by a run.
        /// The format lets every producer choose its own codes, so a document may hold others than these.
        ///
        /// ```
        /// use sqllr_batch::DiagnosticCode;
        ///
        /// let code = DiagnosticCode::named("UNKNOWN_COLUMNS").unwrap();
        /// assert_eq!(code, DiagnosticCode::UnknownColumns);
        /// assert!(code.advice().contains("catalog"));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DiagnosticCode {
            $(#[doc = concat!("`", $code, "`. ", $meaning)] $variant,)*
        }

        impl DiagnosticCode {
            /// Every code.
            pub const ALL: &'static [DiagnosticCode] = &[$(Self::$variant),*];

            /// The code as documents spell it, such as `AMBIGUOUS_COLUMN`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            /// What the diagnostic means, for people. The wording may change between releases.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => $meaning,)*
                }
            }

            /// What to do about it, for people. The wording may change between releases.
            pub fn advice(self) -> &'static str {
                match self {
                    $(Self::$variant => $advice,)*
                }
            }
        }
    };
}

diagnostic_codes! {
    AmbiguousColumn = "AMBIGUOUS_COLUMN" {
        meaning: "More than one table in scope has, or may have, a column of this name. The statement is \
            PARTIAL, and every candidate is kept as AMBIGUOUS and INFERRED.",
        advice: "Qualify the column with its table, or give a `--catalog` that lists the tables' columns.",
    }
    UnresolvedColumn = "UNRESOLVED_COLUMN" {
        meaning: "The statement names a column that none of its tables is known to have. It is PARTIAL, and \
            the name is tied to the tables in scope as UNRESOLVED and INFERRED.",
        advice: "Bring the `--catalog` up to date, and check the spelling and the `--dialect`.",
    }
    UnknownColumns = "UNKNOWN_COLUMNS" {
        meaning: "`*` stands for columns or fields that are not known. The statement is PARTIAL. It keeps the \
            edge from the table, and the columns that an outer query names.",
        advice: "Give a `--catalog` that has the table, or list the columns in place of `*`.",
    }
    UnknownTargetColumns = "UNKNOWN_TARGET_COLUMNS" {
        meaning: "An INSERT lists no columns, and those of its table are not known. The statement is PARTIAL, \
            and the names in its query are taken for the table's, as INFERRED.",
        advice: "List the columns in the INSERT, or give a `--catalog` that has the table.",
    }
    ColumnCount = "COLUMN_COUNT" {
        meaning: "There are more or fewer values than columns to fill, or the branches of a set operation \
            differ in width. The statement is PARTIAL, and keeps the columns that pair up.",
        advice: "List the columns in the INSERT, and check that the `--catalog` is up to date.",
    }
    OrderAssumed = "ORDER_ASSUMED" {
        meaning: "Columns are paired by position, but the catalog does not state their order. The statement \
            is PARTIAL, and the order of the catalog's rows is used.",
        advice: "Add `ordinal_position` to the dump that `--catalog` names.",
    }
    AmbiguousTable = "AMBIGUOUS_TABLE" {
        meaning: "An unknown table may be one that has another name: it may be in a later schema of the \
            search path, or `t` may be the `public.t` that the inputs define. The statement is PARTIAL, and \
            keeps the name as it is written.",
        advice: "Qualify the table, or give `--default-schema` or `--catalog`.",
    }
    CircularDefinition = "CIRCULAR_DEFINITION" {
        meaning: "Files take the columns of their tables from each other in a circle, or to and fro more \
            often than the limit allows. The statement uses such a table, so it is PARTIAL. It keeps the \
            columns that it names, and those that the catalog has.",
        advice: "List the columns in place of `*` in one of the files, or put the statements in one file in \
            the order in which they run.",
    }
    NameCompleted = "NAME_COMPLETED" {
        meaning: "A short name was taken for the only known table whose name ends in it. This does not make \
            the statement PARTIAL.",
        advice: "Nothing, if that is the right table. If not, give `--default-catalog` and `--default-schema`.",
    }
    Unsupported = "UNSUPPORTED" {
        meaning: "A part of the statement, such as PIVOT or an unknown table function, is not analysed. The \
            statement is PARTIAL, and keeps the lineage of its other parts.",
        advice: "Read the part that the message names before you rely on the statement's edges.",
    }
    DeclaredOnly = "DECLARED_ONLY" {
        meaning: "A dbt model is written in Python, or its SQL could not be analysed or lacks a table that dbt \
            says it refers to. The statement is PARTIAL, and has an INFERRED edge from each such table.",
        advice: "Assume that the model reads every column of those tables. If it is SQL, see the document's \
            other diagnostics for the cause.",
    }
    NotAnalysed = "NOT_ANALYSED" {
        meaning: "The statement does not parse, or is of a kind that is not analysed. Its coverage is NONE, \
            so whatever it reads and writes is missing. The rest of the text is analysed.",
        advice: "If it does not parse, check `--dialect`. Otherwise read the statement yourself.",
    }
    LimitExceeded = "LIMIT_EXCEEDED" {
        meaning: "The statement is too large or too deeply nested to analyse. Its coverage is NONE, and the \
            import reports an error.",
        advice: "Split the statement. The message names the limit.",
    }
    RepeatedInserts = "REPEATED_INSERTS" {
        meaning: "The statement stands for many INSERTs of literal rows, as in a dump. Each differs from an \
            earlier one only in its values, so it adds no lineage. This does not make the statement PARTIAL.",
        advice: "Nothing.",
    }
    TemplateSymbol = "TEMPLATE_SYMBOL" {
        meaning: "A template's variable has no value. It is taken for a constant, or stays in a name as a symbol \
            such as ${schema}. This does not make the statement PARTIAL.",
        advice: "For the real names, give values with --var NAME=VALUE or --vars FILE.",
    }
    TemplateUnresolved = "TEMPLATE_UNRESOLVED" {
        meaning: "A part of a template that could not be worked out may stand for a table, for columns or for \
            other SQL. The statement is PARTIAL, and keeps the lineage of its other parts.",
        advice: "Give values with --var NAME=VALUE or --vars FILE, or import the rendered SQL.",
    }
    RunUnfinished = "RUN_UNFINISHED" {
        meaning: "The events do not show that the run completed, so it may have more lineage. The statement \
            is PARTIAL.",
        advice: "Import the run's COMPLETE event, or a later run of the job.",
    }
    UnfinishedRunDigest = "UNFINISHED_RUN_DIGEST" {
        meaning: "The message identifies the unfinished run that the document is from, so that a later \
            import can recognise more events of that run.",
        advice: "Nothing. It goes away when a completed run replaces the document.",
    }
    NoLineageStated = "NO_LINEAGE_STATED" {
        meaning: "The events name no source of this dataset, and do not say that it has none.",
        advice: "Do not conclude that the job reads nothing. Check whether its producer can report inputs.",
    }
    InputUnpaired = "INPUT_UNPAIRED" {
        meaning: "The run read datasets that no event ties to an output, so no edge leaves them.",
        advice: "Count the datasets in the message as used by the job.",
    }
    KindChanged = "KIND_CHANGED" {
        meaning: "The files of the import give one relation several kinds, as when a migration turns a table into \
            a view. A merge would refuse that, so it has the kind RELATION. Its lineage is all there.",
        advice: "Nothing, or exclude the files that are out of date.",
    }
}

impl DiagnosticCode {
    /// The code that documents spell as `name`, if it is one of these.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == name)
    }
}

impl fmt::Display for DiagnosticCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;

    #[test]
    fn a_name_means_one_diagnostic_and_no_finding() {
        for &code in DiagnosticCode::ALL {
            assert_eq!(DiagnosticCode::named(code.as_str()), Some(code));
            assert!(Code::ALL.iter().all(|finding| finding.as_str() != code.as_str()), "{code}");
        }
    }
}
