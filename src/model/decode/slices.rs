//! Decodes a large document on several threads.
//!
//! Each slice guesses where objects start and of which section they are, and decodes runs of them.
//! The ordinary pass takes a run over only when it arrives at the same byte in the same section, where
//! it would have decoded the same. So a wrong guess costs time and cannot change the result.

use bumpalo::Bump;

use super::{Arrays, Cursor, Decoder, Readable};
use crate::model::*;
use crate::parallel;

/// How many opening braces of a slice may start no object before it leaves its rest to the ordinary pass.
const GUESSES: usize = 2000;

/// Objects that follow one another in one section, in ascending order of ref.
pub(super) struct DecodedRun<'a> {
    pub start: usize,
    pub end: usize,
    /// Only the run's own section is filled.
    pub objects: Document<'a>,
}

/// The runs of `bytes`, last first.
pub(super) fn runs<'a>(
    bytes: &'a [u8],
    slice_bytes: usize,
    arenas: &'a mut Vec<Bump>,
) -> Vec<DecodedRun<'a>> {
    arenas.resize_with(bytes.len().div_ceil(slice_bytes), Bump::new);
    let slices = parallel::ranges(bytes.len(), slice_bytes).zip(arenas);
    let runs = parallel::map(slices, |(slice, arena)| {
        Decoder::new(Cursor::new(bytes, slice.clone(), arena), Arrays::Check).slice(bytes, slice.end)
    });
    runs.into_iter().flatten().rev().collect()
}

impl<'a> Decoder<'a> {
    fn slice(mut self, bytes: &'a [u8], end: usize) -> Vec<DecodedRun<'a>> {
        let mut runs = Vec::new();
        let mut from = self.cursor.at();
        let mut misses = 0;
        while misses < GUESSES
            && let Some(brace) = bytes.get(from..end).and_then(|rest| memchr::memchr(b'{', rest))
        {
            let start = from + brace;
            let run = (self.run::<Occurrence>(start, end))
                .or_else(|| self.run::<Node>(start, end))
                .or_else(|| self.run::<Endpoint>(start, end))
                .or_else(|| self.run::<Fact>(start, end))
                .or_else(|| self.run::<Scope>(start, end))
                .or_else(|| self.run::<Unit>(start, end))
                .or_else(|| self.run::<Statement>(start, end))
                .or_else(|| self.run::<Write>(start, end))
                .or_else(|| self.run::<Diagnostic>(start, end))
                .or_else(|| self.run::<Annotation>(start, end))
                .or_else(|| self.run::<Context>(start, end));
            if let Some(run) = run {
                from = run.end;
                runs.push(run);
            } else {
                from = start + 1;
                misses += 1;
            }
        }
        runs
    }

    fn run<T: Readable<'a>>(&mut self, start: usize, limit: usize) -> Option<DecodedRun<'a>> {
        self.cursor.move_to(start);
        let mut objects = vec![self.object::<T>()?];
        let mut end = self.cursor.at();
        while self.cursor.has_more(b']') == Some(true)
            && self.cursor.at() < limit
            && let Some(object) = self.object::<T>()
            && objects.last().is_some_and(|last| last.reference() < object.reference())
        {
            objects.push(object);
            end = self.cursor.at();
        }
        let mut document = Document::empty(Header::ours(None));
        *T::all_mut(&mut document) = objects;
        Some(DecodedRun { start, end, objects: document })
    }

    /// The objects of a run that starts at the cursor, which then stands after them.
    #[cold]
    pub(super) fn take_run<T: Object<'a>>(&mut self) -> Option<Vec<T>> {
        while self.runs.pop_if(|run| run.start < self.cursor.at()).is_some() {}
        let mut run = self
            .runs
            .pop_if(|run| run.start == self.cursor.at())
            .filter(|run| !T::all(&run.objects).is_empty())?;
        self.cursor.move_to(run.end);
        Some(std::mem::take(T::all_mut(&mut run.objects)))
    }
}
