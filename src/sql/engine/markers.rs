//! The comments by which the importer of logs tells the analyser what a row has shown. A log's own are all gone.

use sqlparser::keywords::Keyword;

use crate::sql::Language;
use crate::sql::script::skim;

/// Ends what is left of a query whose text the log does not have whole.
const CUT_OFF: &str = "/* cut off */";

/// Stands for a text in another language, whose literals cannot be told.
pub(crate) const NOT_SQL: &str = "/* not SQL */";

/// Stands for an error of a session.
pub(crate) const FAILURE: &str = "/* error */";

/// Starts a script whose statements are rows of their own. Only its variables count.
pub(crate) const SCRIPT: &str = "/* script */";

/// Starts the CREATE of a query's destination. The query may only have added rows to a wider table.
pub(crate) const DESTINATION: &str = "/* destination */";

/// What stands for a text that is not whole: texts without literals, and whether it was a plain read.
///
/// Such a query is never half analysed. But it is a gap, and the tables that it wrote are no longer as they were known.
/// `creation` is the CREATE of its destination, which counts if the text shows no write.
pub(crate) fn remains_of_cut_off(
    text: &str,
    creation: Option<&str>,
    language: Language,
) -> (Vec<String>, bool) {
    let mut skimmed = skim(text, language);
    if let Some(creation) = creation.filter(|_| skimmed.writes.is_empty()) {
        skimmed = skim(creation, language);
    }
    if !skimmed.writes.is_empty() {
        (skimmed.writes.iter().map(|write| format!("{write} {CUT_OFF}")).collect(), false)
    } else if matches!(skimmed.opening, Keyword::SELECT | Keyword::WITH) {
        (vec![format!("SELECT {CUT_OFF}")], true)
    } else {
        (vec![CUT_OFF.to_owned()], false)
    }
}

/// Why the text is not to be parsed, if it only stands for a query.
pub(super) fn gap_of(text: &str) -> Option<&'static str> {
    if text.ends_with(CUT_OFF) {
        Some("The query could not be read whole, so any data that it moves is missing.")
    } else if text == NOT_SQL {
        Some("The text is not SQL, so any data that it moves is missing.")
    } else {
        None
    }
}
