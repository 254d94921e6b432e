//! The ids of columns, facts and occurrences. They are made last, as many at once are quicker to hash.

use super::Builder;
use crate::model::hash::IdBatch;
use crate::model::identity::IdentityWriter;
use crate::model::{Endpoint, Fact, Id, Ref};

impl Builder<'_> {
    /// Each kind of id is made from those of the kind before.
    pub(super) fn make_ids(&mut self) {
        self.make_fact_ids();
        let mut batch = IdBatch::with_capacity(self.document.occurrences.len());
        let mut writer = IdentityWriter::default();
        for occurrence in &self.document.occurrences {
            let fact = self.get::<Fact>(occurrence.fact).id.unwrap_or_default();
            batch.push(writer.occurrence(self.statement_key(occurrence.statement), fact, occurrence).bytes());
        }
        for (occurrence, id) in self.document.occurrences.iter_mut().zip(batch.take_ids()) {
            occurrence.id = Some(id);
        }
    }

    /// Gives an id to each column and fact that lacks one.
    pub(crate) fn make_fact_ids(&mut self) {
        let document = &self.document;
        // Ids are given in order, so those without one come last.
        let first_new = document.facts.partition_point(|fact| fact.id.is_some());
        if first_new == document.facts.len() && document.endpoints.iter().all(|each| each.id.is_some()) {
            return;
        }
        let mut batch = IdBatch::with_capacity(document.endpoints.len().max(document.facts.len()));
        let mut writer = IdentityWriter::default();
        self.make_column_ids(&mut writer, &mut batch);

        for fact in &self.document.facts[first_new..] {
            let array = writer.fact(fact.kind, self.endpoint_id(fact.source), self.endpoint_id(fact.target));
            batch.push(array.bytes());
        }
        for (fact, id) in self.document.facts[first_new..].iter_mut().zip(batch.take_ids()) {
            fact.id = Some(id);
        }
    }

    fn make_column_ids(&mut self, writer: &mut IdentityWriter, batch: &mut IdBatch) {
        // The indexes of the endpoints whose arrays are in the batch.
        let mut waiting = Vec::new();
        for at in 0..self.document.endpoints.len() {
            let column = self.document.endpoints[at];
            let Some(owner) = column.owner() else { continue };
            // A field needs the id of its column, which comes before it.
            if self.get::<Endpoint>(owner).id.is_none() {
                self.set_column_ids(&mut waiting, batch);
            }
            batch.push(writer.column(self.endpoint_id(owner), column.name[0].key).bytes());
            waiting.push(at);
        }
        self.set_column_ids(&mut waiting, batch);
    }

    fn set_column_ids(&mut self, waiting: &mut Vec<usize>, batch: &mut IdBatch) {
        for (at, id) in waiting.drain(..).zip(batch.take_ids()) {
            self.document.endpoints[at].id = Some(id);
        }
    }

    fn endpoint_id(&self, endpoint: Ref) -> Id {
        self.get::<Endpoint>(endpoint).id.unwrap_or_default()
    }
}
