//! A long list of short texts, in pages that workers fill side by side.

use crate::parallel;

const TEXTS_PER_PAGE: usize = 2048;
const USUAL_TEXT_BYTES: usize = 12;

#[derive(Default)]
pub(super) struct Texts {
    pages: Vec<Page>,
    count: usize,
}

#[derive(Default)]
struct Page {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    pub(super) fn extend<'t>(&mut self, more: usize, text: impl Fn(usize) -> &'t str + Sync) {
        let before = self.count;
        let count = before + more;
        self.count = count;
        self.pages.resize_with(count.div_ceil(TEXTS_PER_PAGE), Page::default);
        let open_pages = self.pages.iter_mut().enumerate().skip(before / TEXTS_PER_PAGE);
        parallel::map(open_pages, |(number, page)| {
            let start = number * TEXTS_PER_PAGE;
            let missing = start + page.ends.len()..count.min(start + TEXTS_PER_PAGE);
            page.ends.reserve_exact(missing.len());
            page.text.reserve_exact(USUAL_TEXT_BYTES * missing.len());
            for at in missing {
                page.text.push_str(text(at - before));
                page.ends.push(page.text.len());
            }
        });
    }

    pub(super) fn get(&self, at: usize) -> &str {
        let page = &self.pages[at / TEXTS_PER_PAGE];
        let at = at % TEXTS_PER_PAGE;
        let start = at.checked_sub(1).map_or(0, |previous| page.ends[previous]);
        &page.text[start..page.ends[at]]
    }
}
