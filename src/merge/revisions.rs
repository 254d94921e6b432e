//! Which NAMED units are outdated, because a later input has another revision of them.

use foldhash::{HashMap, HashSet};

use super::MergeInputs;
use super::outcome::{MergeFailure, OutdatedUnit};
use super::plan::MergePlan;
use super::view::InputView;
use crate::json::write;
use crate::model::*;
use crate::registry::{StatementKind, UnitKind};

/// One copy of a NAMED unit.
#[derive(Clone, Copy)]
pub(super) struct Revision {
    /// What it has in common with its other revisions.
    series: Id,
    unit_key: Id,
    input: u32,
}

/// The units that a merge leaves out.
#[derive(Default)]
pub(super) struct Superseded {
    pub unit_keys: HashSet<Id>,
    /// The inputs that have any of them.
    pub inputs: HashSet<u32>,
}

impl Revision {
    pub(super) fn add_all(view: &InputView<'_, '_, '_>, revisions: &mut Vec<Self>) {
        let outputs = job_outputs(view);
        let mut outputs = &outputs[..];
        let mut series = Vec::with_capacity(256);
        for (at, unit) in view.index.document.units.iter().enumerate() {
            let own_outputs;
            (own_outputs, outputs) = outputs.split_at(outputs.partition_point(|&(writer, _)| writer == at));
            let Some(context) = view.index.get::<Context>(unit.context) else { continue };
            if unit.kind != UnitKind::Named {
                continue;
            }
            series.clear();
            let Context { dialect, instance, default_catalog, default_schema, .. } = *context;
            for text in
                [unit.namespace, unit.name, Some(dialect.name), instance, default_catalog, default_schema]
            {
                match text {
                    Some(text) => write::string(&mut series, text),
                    None => series.push(b'-'),
                }
            }
            series.extend(own_outputs.iter().flat_map(|(_, output)| output.0));
            revisions.push(Self {
                series: Id::of(&series),
                unit_key: view.unit_keys[at],
                input: view.input as u32,
            });
        }
    }
}

/// Each lasting relation that a JOB statement writes, after the index of its unit. They are sorted.
fn job_outputs(view: &InputView<'_, '_, '_>) -> Vec<(usize, Id)> {
    let index = view.index;
    let output = |write: &Write| {
        let statement =
            index.get::<Statement>(write.statement).filter(|each| each.kind == StatementKind::Job)?;
        let target =
            index.get::<Endpoint>(write.target).filter(|each| matches!(each.home, Home::System { .. }))?;
        Some((index.find::<Unit>(statement.unit)?, target.id?))
    };
    let mut outputs: Vec<_> = index.document.writes.iter().filter_map(output).collect();
    outputs.sort_unstable();
    outputs.dedup();
    outputs
}

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    /// Lists the outdated units of the inputs that are kept. `revisions` are in the order of the inputs.
    pub(super) fn find_outdated(
        &self,
        revisions: &[Revision],
    ) -> Result<(Vec<OutdatedUnit>, Superseded), MergeFailure> {
        let kept = revisions.iter().filter(|revision| self.kept[revision.input as usize].is_some());
        let last_input: HashMap<Id, u32> =
            kept.clone().map(|revision| (revision.series, revision.input)).collect();
        if last_input.len() == revisions.len() {
            return Ok(Default::default());
        }
        let (current, earlier): (Vec<&Revision>, Vec<_>) =
            kept.partition(|revision| last_input[&revision.series] == revision.input);
        let current: HashSet<Id> = current.iter().map(|revision| revision.unit_key).collect();
        let outdated = earlier.iter().filter(|revision| !current.contains(&revision.unit_key));
        let replaced_by: HashMap<(u32, Id), u32> = outdated
            .map(|revision| ((revision.input, revision.unit_key), last_input[&revision.series]))
            .collect();
        let superseded = Superseded {
            unit_keys: replaced_by.keys().map(|&(_, unit_key)| unit_key).collect(),
            inputs: replaced_by.keys().map(|&(input, _)| input).collect(),
        };
        let listed = self.collect_from(superseded.inputs.iter().copied(), |view| {
            let describe = |(unit, &key): (&Unit<'_>, &Id)| {
                Some(OutdatedUnit {
                    later_input: *replaced_by.get(&(view.input as u32, key))? as usize,
                    input: view.input,
                    id: unit.id?,
                    namespace: unit.namespace?.to_owned(),
                    name: unit.name?.to_owned(),
                })
            };
            view.index.document.units.iter().zip(&view.unit_keys).filter_map(describe).collect()
        })?;
        Ok((listed, superseded))
    }
}
