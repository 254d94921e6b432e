//! The sections of a document, and code that works on any of them.

use super::objects::*;

/// An element of a section.
pub(crate) trait Object<'a>: Copy + Send + Sync {
    const SECTION: Section;

    fn all<'d>(document: &'d Document<'a>) -> &'d [Self];
    fn all_mut<'d>(document: &'d mut Document<'a>) -> &'d mut Vec<Self>;
    fn reference(&self) -> Ref;
    fn reference_mut(&mut self) -> &mut Ref;
}

macro_rules! sections {
    ($($variant:ident $key:literal $noun:literal $field:ident $object:ty,)*) => {
        /// In the order in which a merge numbers them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) enum Section {
            $($variant),*
        }

        impl Section {
            pub(crate) const ALL: [Section; Section::COUNT] = [$(Self::$variant),*];

            /// The section's key in a document.
            pub(crate) fn key(self) -> &'static str {
                [$($key),*][self as usize]
            }

            /// What messages call one of its objects.
            pub(crate) fn noun(self) -> &'static str {
                [$($noun),*][self as usize]
            }
        }

        $(impl<'a> Object<'a> for $object {
            const SECTION: Section = Section::$variant;

            fn all<'d>(document: &'d Document<'a>) -> &'d [Self] {
                &document.$field
            }

            fn all_mut<'d>(document: &'d mut Document<'a>) -> &'d mut Vec<Self> {
                &mut document.$field
            }

            fn reference(&self) -> Ref {
                self.reference
            }

            fn reference_mut(&mut self) -> &mut Ref {
                &mut self.reference
            }
        })*
    };
}

sections! {
    Contexts "contexts" "context" contexts Context<'a>,
    Units "units" "unit" units Unit<'a>,
    Statements "statements" "statement" statements Statement,
    Scopes "scopes" "scope" scopes Scope<'a>,
    Endpoints "endpoints" "endpoint" endpoints Endpoint<'a>,
    Facts "facts" "fact" facts Fact,
    Occurrences "occurrences" "occurrence" occurrences Occurrence,
    Writes "writes" "write" writes Write,
    Diagnostics "diagnostics" "diagnostic" diagnostics Diagnostic<'a>,
    Nodes "explainGraph" "node" nodes Node<'a>,
    Annotations "annotations" "annotation" annotations Annotation<'a>,
}

impl Section {
    pub(crate) const COUNT: usize = 11;

    /// The module that an optional section belongs to.
    pub(crate) fn module(self) -> Option<crate::registry::Module> {
        match self {
            Self::Nodes => Some(crate::registry::Module::ExplainGraph),
            Self::Annotations => Some(crate::registry::Module::Annotations),
            _ => None,
        }
    }
}

/// Evaluates `$body` with `$objects` bound to the typed slice of a section chosen at run time.
macro_rules! with_section {
    ($document:expr, $section:expr, |$objects:ident| $body:expr) => {
        with_section!(@match $document, $section, $objects, $body,
            Contexts contexts, Units units, Statements statements, Scopes scopes, Endpoints endpoints, Facts facts,
            Occurrences occurrences, Writes writes, Diagnostics diagnostics, Nodes nodes, Annotations annotations)
    };
    (@match $document:expr, $section:expr, $objects:ident, $body:expr, $($variant:ident $field:ident),*) => {
        match $section {
            $($crate::model::Section::$variant => {
                let $objects = &$document.$field[..];
                $body
            })*
        }
    };
}
pub(crate) use with_section;
