//! Lines that all workers render, and the caller's thread writes in order.

use std::io::{self, Write};

use crate::parallel;

/// How many lines of the usual length make a task.
pub(super) const LINES_PER_TASK: usize = 128;

/// Writes what `render` appends for each item.
pub(super) fn write_lines<T: Sync>(
    items: &[T],
    render: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_rendered(items.chunks(LINES_PER_TASK), one_by_one(render), out)
}

pub(super) fn one_by_one<T>(
    render: impl Fn(&T, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> impl Fn(&[T], &mut Vec<u8>) -> io::Result<()> + Sync {
    move |items, lines| items.iter().try_for_each(|item| render(item, lines))
}

/// Renders a window of tasks while the one before is written. So memory stays small, and its pages are reused.
pub(super) fn write_rendered<'t, T: Sync + 't>(
    mut tasks: impl Iterator<Item = &'t [T]>,
    render: impl Fn(&[T], &mut Vec<u8>) -> io::Result<()> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    let tasks_per_window = (8 * parallel::workers()).min(64);
    let render_into = |(items, mut lines): (&[T], Vec<u8>)| {
        lines.clear();
        render(items, &mut lines).map(|()| lines)
    };
    parallel::phase("render and write", || {
        let mut rendered: Vec<Vec<u8>> = Vec::new();
        let mut spare: Vec<Vec<u8>> = Vec::new();
        loop {
            let buffers = spare.into_iter().chain(std::iter::repeat_with(Vec::new));
            let window: Vec<_> = tasks.by_ref().take(tasks_per_window).zip(buffers).collect();
            let mut write = || rendered.iter().try_for_each(|lines| out.write_all(lines));
            if window.is_empty() {
                return write();
            }
            let (next, written) = parallel::beside(|| parallel::map(window, render_into), write);
            written?;
            spare = std::mem::replace(&mut rendered, next.into_iter().collect::<io::Result<_>>()?);
        }
    })
}
