//! Finding codes and stages. The text about each code is in `registry/findings.json`.

use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

/// The step of a run that a finding comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Getting at the bytes, within the limits.
    Input,
    /// The first validation stage: JSON, versions, shape and order.
    Schema,
    /// The second validation stage: what the objects say.
    Semantic,
    /// The third validation stage: what the references point at.
    Reference,
    /// The fourth validation stage: keys and ids.
    Identity,
    /// Merging documents.
    Merge,
    /// Making documents from another system's lineage.
    Import,
}

impl Stage {
    const ALL: [Stage; 7] = [
        Self::Input,
        Self::Schema,
        Self::Semantic,
        Self::Reference,
        Self::Identity,
        Self::Merge,
        Self::Import,
    ];

    /// The name as records spell it, such as `SCHEMA`.
    pub fn as_str(self) -> &'static str {
        ["INPUT", "SCHEMA", "SEMANTIC", "REFERENCE", "IDENTITY", "MERGE", "IMPORT"][self as usize]
    }
}

/// One entry of `registry/findings.json`.
#[derive(Deserialize)]
pub(crate) struct CodeEntry {
    #[cfg(test)]
    code: String,
    stage: String,
    pub severity: String,
    pub rule: String,
    pub why: String,
    pub mend: String,
}

static EXPLANATIONS: LazyLock<Vec<CodeEntry>> =
    LazyLock::new(|| super::load(include_str!("../../registry/findings.json")));

macro_rules! finding_codes {
    ($($variant:ident = $code:literal,)*) => {
        /// What a finding is about. A released code keeps its meaning and is never reused.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $code, "`")] $variant,)*
        }

        impl Code {
            /// Every code, in the order of the registry.
            pub const ALL: &'static [Code] = &[$(Self::$variant),*];

            /// The code as records spell it, such as `REF_DANGLING`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $code,)*
                }
            }
        }
    };
}

finding_codes! {
    InputUnreadable = "INPUT_UNREADABLE",
    InputLimitExceeded = "INPUT_LIMIT_EXCEEDED",
    SchemaInvalidJson = "SCHEMA_INVALID_JSON",
    SchemaDuplicateKey = "SCHEMA_DUPLICATE_KEY",
    SchemaNonIntegerNumber = "SCHEMA_NON_INTEGER_NUMBER",
    VersionUnsupportedSpecVersion = "VERSION_UNSUPPORTED_SPEC_VERSION",
    VersionRegistryTooNew = "VERSION_REGISTRY_TOO_NEW",
    SchemaUnknownCode = "SCHEMA_UNKNOWN_CODE",
    SchemaViolation = "SCHEMA_VIOLATION",
    SchemaNotCanonical = "SCHEMA_NOT_CANONICAL",
    SemanticArrayKindViolation = "SEMANTIC_ARRAY_KIND_VIOLATION",
    SemanticModulePresence = "SEMANTIC_MODULE_PRESENCE",
    SemanticFactWithoutOccurrence = "SEMANTIC_FACT_WITHOUT_OCCURRENCE",
    SemanticFactShape = "SEMANTIC_FACT_SHAPE",
    SemanticDeclarationBasis = "SEMANTIC_DECLARATION_BASIS",
    SemanticLocalIdentity = "SEMANTIC_LOCAL_IDENTITY",
    SemanticForeignReference = "SEMANTIC_FOREIGN_REFERENCE",
    SemanticDuplicatePosition = "SEMANTIC_DUPLICATE_POSITION",
    SemanticProofContract = "SEMANTIC_PROOF_CONTRACT",
    SemanticBindingContract = "SEMANTIC_BINDING_CONTRACT",
    SemanticCoverageContract = "SEMANTIC_COVERAGE_CONTRACT",
    SemanticSourceEmbedding = "SEMANTIC_SOURCE_EMBEDDING",
    SemanticSourceDigestMismatch = "SEMANTIC_SOURCE_DIGEST_MISMATCH",
    SemanticSourceUnavailable = "SEMANTIC_SOURCE_UNAVAILABLE",
    SemanticPathNesting = "SEMANTIC_PATH_NESTING",
    SemanticRowPropagation = "SEMANTIC_ROW_PROPAGATION",
    SemanticSpanNesting = "SEMANTIC_SPAN_NESTING",
    SemanticSpanOutsideText = "SEMANTIC_SPAN_OUTSIDE_TEXT",
    SemanticColumnOrdinal = "SEMANTIC_COLUMN_ORDINAL",
    SemanticColumnOwner = "SEMANTIC_COLUMN_OWNER",
    SemanticFoldMissingOccurrence = "SEMANTIC_FOLD_MISSING_OCCURRENCE",
    SemanticFoldUnsupportedOccurrence = "SEMANTIC_FOLD_UNSUPPORTED_OCCURRENCE",
    RefDuplicate = "REF_DUPLICATE",
    RefDangling = "REF_DANGLING",
    RefWrongTarget = "REF_WRONG_TARGET",
    RefOwnerCycle = "REF_OWNER_CYCLE",
    VersionUnknownDependencySnapshot = "VERSION_UNKNOWN_DEPENDENCY_SNAPSHOT",
    IdMismatch = "ID_MISMATCH",
    IdDuplicate = "ID_DUPLICATE",
    IdQualificationMismatch = "ID_QUALIFICATION_MISMATCH",
    IdSegmentKeyMismatch = "ID_SEGMENT_KEY_MISMATCH",
    MergeUnitConflict = "MERGE_UNIT_CONFLICT",
    MergeKindConflict = "MERGE_KIND_CONFLICT",
    MergeInvalidResult = "MERGE_INVALID_RESULT",
    ImportInvalidEvent = "IMPORT_INVALID_EVENT",
    ImportEntrySkipped = "IMPORT_ENTRY_SKIPPED",
    ImportFutureEvent = "IMPORT_FUTURE_EVENT",
    ImportSqlNotAnalysed = "IMPORT_SQL_NOT_ANALYSED",
    ImportSqlPartial = "IMPORT_SQL_PARTIAL",
    ImportDbtNotCompiled = "IMPORT_DBT_NOT_COMPILED",
    ImportEncodingGuessed = "IMPORT_ENCODING_GUESSED",
    ImportPatternUnmatched = "IMPORT_PATTERN_UNMATCHED",
    MergeOutdatedUnit = "MERGE_OUTDATED_UNIT",
    ImportSourceUnlisted = "IMPORT_SOURCE_UNLISTED",
    ImportInvalidRow = "IMPORT_INVALID_ROW",
    ImportQueryCutOff = "IMPORT_QUERY_CUT_OFF",
    ImportLogUnrecognised = "IMPORT_LOG_UNRECOGNISED",
    ImportColumnMissing = "IMPORT_COLUMN_MISSING",
    ImportLogAsSql = "IMPORT_LOG_AS_SQL",
}

impl Code {
    /// The stage that reports this code.
    pub fn stage(self) -> Stage {
        let name = &self.explanation().stage;
        Stage::ALL.into_iter().find(|stage| stage.as_str() == name).unwrap_or(Stage::Input)
    }

    /// Whether a finding with this code fails a run. The others are warnings.
    pub fn is_error(self) -> bool {
        self.explanation().severity == "error"
    }

    /// `error` or `warning`, as records spell it.
    pub fn severity(self) -> &'static str {
        &self.explanation().severity
    }

    /// The rule that is broken, as a sentence for people.
    pub fn rule(self) -> &'static str {
        &self.explanation().rule
    }

    /// Why the rule matters, for people.
    pub fn why(self) -> &'static str {
        &self.explanation().why
    }

    /// How to mend it, for people.
    pub fn advice(self) -> &'static str {
        &self.explanation().mend
    }

    pub(crate) fn explanation(self) -> &'static CodeEntry {
        &EXPLANATIONS[self as usize]
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_match_the_registry() {
        assert_eq!(Code::ALL.len(), EXPLANATIONS.len());
        for (code, entry) in Code::ALL.iter().zip(EXPLANATIONS.iter()) {
            assert_eq!((code.as_str(), code.stage().as_str()), (entry.code.as_str(), entry.stage.as_str()));
            assert!(["error", "warning"].contains(&entry.severity.as_str()), "{code}");
            assert!([&entry.rule, &entry.why, &entry.mend].iter().all(|text| text.ends_with('.')), "{code}");
        }
    }

    #[test]
    fn stages_are_in_the_order_of_the_registry() {
        let stages: Vec<_> = Stage::ALL[1..5].iter().map(|stage| stage.as_str()).collect();
        assert_eq!(crate::registry::group("validationStages"), stages);
    }
}
