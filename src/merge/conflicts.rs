//! Conflicts: relations with two kinds, and units whose largest content does not include the others.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::outcome::*;
use super::plan::MergePlan;
use super::survey::{Appearance, Holder};
use super::view::InputView;
use super::{MergeInputs, MergeOptions};
use crate::model::*;
use crate::registry::EndpointKind;
use crate::registry::codes::Code;

/// How many inputs a message names. The conflict itself lists them all.
const NAMED_INPUTS: usize = 3;

/// By the key of a unit that several inputs hold, those inputs. Once they are sorted, the carrier is first.
type SharedUnits = HashMap<Id, Vec<Holder>>;

/// One input gives a specific kind to a relation that has several.
struct KindClaim {
    relation: Appearance,
    name: String,
    kind: EndpointKind,
    input: usize,
}

/// An input has an object in a unit that the unit's carrier lacks.
struct Surplus {
    unit: Appearance,
    unit_key: Id,
    unit_name: String,
    input: usize,
    object_name: String,
}

/// All that one unit owns in one input.
struct UnitContent {
    /// The unit's index in that input.
    unit: usize,
    /// The hash of each object's content, with the object's ref. They are sorted.
    objects: Vec<(Id, Ref)>,
}

impl<I: MergeInputs + ?Sized> MergePlan<'_, I> {
    /// Lists the conflicts. To keep going, it sets their inputs aside until no conflict is left.
    pub(super) fn find_conflicts(
        &mut self,
        options: &MergeOptions,
        set_aside: &mut BTreeMap<usize, Code>,
    ) -> Result<Vec<Conflict>, MergeFailure> {
        let mut unchecked = SharedUnits::default();
        for (key, entry) in self.survey.units.iter().filter(|(_, entry)| !entry.other_holders.is_empty()) {
            unchecked.insert(key, [&entry.other_holders[..], &[entry.carrier]].concat());
        }
        let mut conflicts = self.kind_conflicts()?;
        if !options.keeps_going {
            self.rank_holders(&mut unchecked);
            conflicts.extend(self.unit_conflicts(&unchecked)?);
            return Ok(conflicts);
        }

        // A unit that has been checked waits under its carrier, as it must be checked again if that leaves.
        let mut checked_by_carrier: HashMap<u32, SharedUnits> = HashMap::default();
        let mut handled_conflicts = 0;
        loop {
            for conflict in &conflicts[handled_conflicts..] {
                for &input in &conflict.inputs {
                    self.kept[input] = None;
                    set_aside.entry(input).or_insert(conflict.code);
                    unchecked.extend(checked_by_carrier.remove(&(input as u32)).unwrap_or_default());
                }
            }
            handled_conflicts = conflicts.len();
            self.rank_holders(&mut unchecked);
            let new_conflicts = self.unit_conflicts(&unchecked)?;
            if new_conflicts.is_empty() {
                return Ok(conflicts);
            }
            conflicts.extend(new_conflicts);
            for (key, holders) in std::mem::take(&mut unchecked) {
                checked_by_carrier.entry(holders[0].input).or_default().insert(key, holders);
            }
        }
    }

    /// Drops the holders that were set aside, puts each unit's carrier first, and forgets units with one holder.
    fn rank_holders(&self, units: &mut SharedUnits) {
        units.retain(|_, holders| {
            holders.retain(|holder| self.kept[holder.input as usize].is_some());
            holders.sort_unstable_by_key(|holder| Reverse(holder.rank()));
            holders.len() > 1
        });
    }

    fn kind_conflicts(&self) -> Result<Vec<Conflict>, MergeFailure> {
        if !self.survey.endpoints.any(|entry| entry.has_kind_conflict) {
            return Ok(Vec::new());
        }
        let inputs = self.kept_inputs().map(|(input, _)| input as u32);
        let mut claims = self.collect_from(inputs, |view| self.kind_claims(view))?;
        // The sort is stable, so the claims on one relation stay in the order of the inputs.
        claims.sort_by_key(|claim| claim.relation);
        let by_relation = claims.chunk_by(|one, next| one.relation == next.relation);
        Ok(by_relation.map(|claims| self.kind_conflict(claims)).collect())
    }

    fn kind_claims(&self, view: &InputView<'_, '_, '_>) -> Vec<KindClaim> {
        let mut claims = Vec::new();
        for endpoint in &view.index.document.endpoints {
            if !matches!(endpoint.kind, EndpointKind::Column | EndpointKind::Relation)
                && let Some(entry) = endpoint.id.and_then(|id| self.survey.endpoints.get(view.leaf, id))
                && entry.has_kind_conflict
            {
                claims.push(KindClaim {
                    relation: entry.shared.first,
                    name: view.index.endpoint_name(endpoint.reference),
                    kind: endpoint.kind,
                    input: view.input,
                });
            }
        }
        claims
    }

    /// `claims` are all those on one relation.
    fn kind_conflict(&self, claims: &[KindClaim]) -> Conflict {
        let mut inputs_by_kind: BTreeMap<EndpointKind, Vec<usize>> = BTreeMap::new();
        for claim in claims {
            inputs_by_kind.entry(claim.kind).or_default().push(claim.input);
        }
        let kinds: Vec<_> =
            inputs_by_kind.iter().map(|(kind, inputs)| format!("{kind} in {}", self.names(inputs))).collect();
        let name = claims[0].name.clone();
        let message = format!(
            "{name} is {}; remove or produce again the inputs whose kind is out of date",
            kinds.join(", but ")
        );
        let inputs = claims.iter().map(|claim| claim.input).collect();
        Conflict { code: Code::MergeKindConflict, name, inputs, message }
    }

    /// Compares each holder of each unit with the unit's carrier. The holders must be ranked.
    fn unit_conflicts(&self, units: &SharedUnits) -> Result<Vec<Conflict>, MergeFailure> {
        let carrier_of = |key: Id| units.get(&key).map(|holders| holders[0].input as usize);

        let carriers = units.values().map(|holders| holders[0].input);
        let carried = self.collect_from(carriers, |view| {
            let hashes = |content: UnitContent| {
                let hashes: Vec<Id> = content.objects.iter().map(|&(hash, _)| hash).collect();
                (view.unit_keys[content.unit], hashes)
            };
            unit_contents(view, |key| carrier_of(key) == Some(view.input)).map(hashes).collect()
        })?;
        let carried: HashMap<Id, Vec<Id>> = carried.into_iter().collect();

        let other_holders = units.values().flat_map(|holders| &holders[1..]).map(|holder| holder.input);
        let mut surpluses = self.collect_from(other_holders, |view| {
            let surplus = |content: UnitContent| {
                let unit_key = view.unit_keys[content.unit];
                let object = first_surplus(&content.objects, carried.get(&unit_key)?)?;
                Some(Surplus {
                    unit: self.survey.units.get(view.leaf, unit_key)?.shared.first,
                    unit_key,
                    unit_name: view.index.document.units[content.unit].label(),
                    input: view.input,
                    object_name: view.index.name(object).to_string(),
                })
            };
            let is_carried_elsewhere = |key| carrier_of(key).is_some_and(|carrier| carrier != view.input);
            unit_contents(view, is_carried_elsewhere).filter_map(surplus).collect()
        })?;
        // A unit gets one conflict, whose message tells of the first input with a surplus.
        surpluses.sort_by_key(|surplus| surplus.unit);
        surpluses.dedup_by_key(|surplus| surplus.unit);
        Ok(surpluses
            .into_iter()
            .map(|surplus| self.unit_conflict(&units[&surplus.unit_key], surplus))
            .collect())
    }

    fn unit_conflict(&self, holders: &[Holder], surplus: Surplus) -> Conflict {
        let Surplus { unit_name: name, object_name: object, input, .. } = surplus;
        let mut inputs: Vec<usize> = holders.iter().map(|holder| holder.input as usize).collect();
        let message = format!(
            "no input has all that the others say about the unit {name}: {} has {object}, which {} lacks or states \
             otherwise; remove the input that is out of date, or give the unit a new revision when its lineage changes",
            self.inputs.name(input),
            self.inputs.name(inputs[0]),
        );
        inputs.sort_unstable();
        Conflict { code: Code::MergeUnitConflict, name, inputs, message }
    }

    fn names(&self, inputs: &[usize]) -> String {
        let names: Vec<_> = inputs.iter().take(NAMED_INPUTS).map(|&input| self.inputs.name(input)).collect();
        match inputs.len() - names.len() {
            0 => names.join(", "),
            more => format!("{} and {more} more", names.join(", ")),
        }
    }
}

/// The content of each unit of an input whose key is wanted.
fn unit_contents(
    view: &InputView<'_, '_, '_>,
    is_wanted: impl Fn(Id) -> bool,
) -> impl Iterator<Item = UnitContent> {
    let index = view.index;
    let mut objects_by_unit: Vec<Option<Vec<_>>> =
        view.unit_keys.iter().map(|&key| is_wanted(key).then(Vec::new)).collect();
    // Many objects refer to one statement or scope, whose identity is a hash.
    let identities = vec![OnceCell::new(); index.object_count()];
    let identity = |reference| match index.position(reference) {
        Some(position) => *identities[position].get_or_init(|| view.identity_of(reference)),
        None => Id::default(),
    };
    let mut buffer = Vec::new();
    for section in Section::ALL {
        for at in 0..index.count(section) {
            if let Some(objects) = view.owner(section, at).and_then(|unit| objects_by_unit[unit].as_mut()) {
                let hash = view.content(section, at, &mut buffer, identity);
                objects.push((hash, index.reference_at(section, at)));
            }
        }
    }
    objects_by_unit.into_iter().enumerate().filter_map(|(unit, objects)| {
        let mut objects = objects?;
        objects.sort_unstable();
        Some(UnitContent { unit, objects })
    })
}

/// The lowest ref among the objects that the multiset `carried` does not cover. Both are sorted by hash.
fn first_surplus(objects: &[(Id, Ref)], carried: &[Id]) -> Option<Ref> {
    let mut carried = carried.iter().peekable();
    let is_surplus = |(hash, _): &&(Id, Ref)| {
        while carried.next_if(|&other| other < hash).is_some() {}
        carried.next_if_eq(&hash).is_none()
    };
    objects.iter().filter(is_surplus).map(|&(_, reference)| reference).min()
}
