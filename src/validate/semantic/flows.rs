//! The flows that each explain graph implies are exactly those that the occurrences of its statement state.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use crate::finding::Findings;
use crate::model::groups::Groups;
use crate::model::*;
use crate::parallel::{self, Shares};
use crate::registry::codes::Code;
use crate::validate::passes::Marks;
use crate::validate::{At, Flow, Fold, FoldLimit};

pub(super) fn check(index: &Index<'_, '_>, fold: &dyn Fold, unfoldable: &Marks, findings: &mut Findings) {
    let nodes = || by_statement(index, |node: &Node<'_>| node.statement);
    let occurrences = || by_statement(index, |occurrence: &Occurrence| occurrence.statement);
    let (nodes_of, occurrences_of) = if index.shares == Shares::Whole {
        (nodes(), occurrences())
    } else {
        parallel::join(nodes, occurrences)
    };
    let given_up_at = AtomicUsize::new(usize::MAX);
    let check = FlowCheck { index, fold, unfoldable, nodes_of, occurrences_of, given_up_at };
    let outcomes = index.shares.finer(32).map(index.document.statements.len(), &|share| {
        let mut own = findings.sibling();
        check.statements(share.clone(), &mut own);
        (share.start, own)
    });
    let given_up_at = check.given_up_at.into_inner();
    for (_, own) in outcomes.into_iter().take_while(|&(start, _)| start <= given_up_at) {
        findings.append(own);
    }
}

fn by_statement<'a, T: Object<'a>>(index: &Index<'_, 'a>, statement: impl Fn(&T) -> Ref + Sync) -> Groups {
    let objects = T::all(index.document);
    let count = index.document.statements.len();
    let group_of = |object: &T| index.find::<Statement>(statement(object));
    if index.shares == Shares::Whole {
        return Groups::new(count, objects, group_of);
    }
    // The workers read the objects, so that the one thread that groups them reads only a short list.
    let groups = index.shares.list(objects, |_, object| group_of(object).unwrap_or(count) as u32);
    Groups::new(count + 1, &groups, |&group| Some(group as usize))
}

struct FlowCheck<'c, 'd, 'a> {
    index: &'c Index<'d, 'a>,
    fold: &'c dyn Fold,
    unfoldable: &'c Marks,
    nodes_of: Groups,
    occurrences_of: Groups,
    /// The first statement whose graph is too much for the fold. The later ones are not folded, so that many
    /// such graphs take no longer than one.
    given_up_at: AtomicUsize,
}

impl<'d, 'a> FlowCheck<'_, 'd, 'a> {
    fn statements(&self, share: Range<usize>, findings: &mut Findings) {
        let mut is_stated = HashMap::default();
        for position in share.filter(|&position| !self.unfoldable.is_set(position)) {
            if position > self.given_up_at.load(Ordering::Relaxed) {
                return;
            }
            if let Err(limit) = self.statement(position, &mut is_stated, findings) {
                let name = self.index.name(self.index.document.statements[position].reference);
                let at = At(Section::Statements, position);
                findings.add(Code::InputLimitExceeded, at, format_args!("in {name}, {limit}"));
                self.given_up_at.fetch_min(position, Ordering::Relaxed);
            }
        }
    }

    fn graph(&self, statement: usize) -> Cow<'d, [Node<'a>]> {
        let nodes = &self.index.document.nodes;
        match *self.nodes_of.get(statement) {
            // Nodes that stand next to each other, as they usually do, need no copy.
            ref all @ [first, .., last] if (last - first) as usize + 1 == all.len() => {
                Cow::Borrowed(&nodes[first as usize..=last as usize])
            }
            ref all => all.iter().map(|&node| nodes[node as usize]).collect(),
        }
    }

    /// `is_stated` is only room to work in.
    fn statement(
        &self,
        position: usize,
        is_stated: &mut HashMap<Flow, bool>,
        findings: &mut Findings,
    ) -> Result<(), FoldLimit> {
        let index = self.index;
        let graph = self.graph(position);
        if graph.is_empty() {
            return Ok(());
        }
        let implied = self.fold.project(&graph)?;
        // Clearing a table takes time for all its room, so one large graph must not leave it large.
        is_stated.clear();
        is_stated.shrink_to(256.max(implied.len()));
        is_stated.reserve(implied.len());
        for flow in implied {
            is_stated.insert(flow, false);
        }

        let name = index.name(index.document.statements[position].reference);
        let mut unstated_count = is_stated.len();
        for &at in self.occurrences_of.get(position) {
            let occurrence = &index.document.occurrences[at as usize];
            let Some(fact) = index.get::<Fact>(occurrence.fact) else { continue };
            match is_stated.get_mut(&Flow::new(fact.kind, fact.source, fact.target, occurrence.role)) {
                Some(is_stated) => unstated_count -= usize::from(!std::mem::replace(is_stated, true)),
                None => findings.add(
                    Code::SemanticFoldUnsupportedOccurrence,
                    At(Section::Occurrences, at as usize),
                    format_args!(
                        "the explain graph of {name} does not imply {}",
                        index.name(occurrence.reference)
                    ),
                ),
            }
        }
        if unstated_count == 0 {
            return Ok(());
        }

        let mut unstated: Vec<_> = is_stated.iter().filter(|entry| !entry.1).map(|entry| *entry.0).collect();
        unstated.sort_unstable();
        for Flow { kind, source, target, role } in unstated {
            let source = index.name(source);
            let target = index.name(target);
            let message = format_args!(
                "the explain graph of {name} implies {kind} {source} -> {target} as {role}, but no occurrence states it"
            );
            findings.add(Code::SemanticFoldMissingOccurrence, At(Section::Statements, position), message);
        }
        Ok(())
    }
}
