//! Memory maps that survive the truncation of their file. All of the crate's `unsafe` is here.
//!
//! Touching a page that a truncation took away raises SIGBUS. The handler puts a page of zeros in
//! its place and notes the fault, so that the reader ends normally and its result can be discarded.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use memmap2::{Mmap, MmapOptions};

/// The addresses of one live map. A signal handler may use atomics, but no lock.
struct Slot {
    start: AtomicUsize,
    end: AtomicUsize,
    has_faulted: AtomicBool,
}

static SLOTS: [Slot; 1024] = [const {
    Slot { start: AtomicUsize::new(0), end: AtomicUsize::new(0), has_faulted: AtomicBool::new(false) }
}; _];

/// Set once the handler is in place.
static PAGE_BYTES: OnceLock<usize> = OnceLock::new();

pub(crate) struct Mapping {
    map: Mmap,
    slot: &'static Slot,
    path: PathBuf,
    inode: u64,
    end: u64,
}

impl Mapping {
    /// Maps a non-empty range of `file`. The caller can fall back on reading if this fails.
    pub(super) fn new(file: &File, path: &Path, range: Range<u64>) -> io::Result<Self> {
        PAGE_BYTES.get_or_init(install_handler);
        let (inode, length) = (file.metadata()?.ino(), (range.end - range.start) as usize);
        // SAFETY: Another process can change the file under the map. Truncation is handled here. A rewrite in
        // place shows as other bytes, which only safe code with bounds checks ever looks at.
        let map = unsafe { MmapOptions::new().offset(range.start).len(length).map(file)? };
        let start = map.as_ptr() as usize;
        let is_claimed = |slot: &&Slot| slot.start.compare_exchange(0, start, SeqCst, SeqCst).is_ok();
        let slot = SLOTS.iter().find(is_claimed).ok_or_else(|| io::Error::other("too many maps"))?;
        slot.has_faulted.store(false, SeqCst);
        slot.end.store(start + length, SeqCst);
        Ok(Self { map, slot, path: path.to_owned(), inode, end: range.end })
    }

    /// Whether all that was read so far was the file's. A cut within the last page raises no signal.
    pub(super) fn is_intact(&self) -> bool {
        let was_cut = self.path.metadata().is_ok_and(|now| now.ino() == self.inode && now.len() < self.end);
        !was_cut && !self.slot.has_faulted.load(SeqCst)
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.slot.end.store(0, SeqCst);
        self.slot.start.store(0, SeqCst);
    }
}

/// Gives the page size.
fn install_handler() -> usize {
    // SAFETY: All zeros is a valid `sigaction`, and the handler has the signature that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO;
        libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut());
        libc::sysconf(libc::_SC_PAGESIZE) as usize
    }
}

extern "C" fn on_bus_error(_signal: libc::c_int, info: *mut libc::siginfo_t, _context: *mut libc::c_void) {
    // SAFETY: The kernel passes a valid `info`. Only pages of a live map of ours are replaced, by plain
    // system calls. Any other fault gets the default action back, which ends the process on the retry.
    unsafe {
        let address = (*info).si_addr() as usize;
        let slot =
            SLOTS.iter().find(|slot| (slot.start.load(SeqCst)..slot.end.load(SeqCst)).contains(&address));
        if let Some((slot, page_bytes)) = slot.zip(PAGE_BYTES.get()) {
            slot.has_faulted.store(true, SeqCst);
            let page = address & !(page_bytes - 1);
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            if libc::mmap(page as *mut _, slot.end.load(SeqCst) - page, libc::PROT_READ, flags, -1, 0)
                != libc::MAP_FAILED
            {
                return;
            }
        }
        libc::signal(libc::SIGBUS, libc::SIG_DFL);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_truncated_file_reads_as_zeros_and_is_not_intact() {
        for kept in [0, 99_990] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, vec![1; 100_000]).unwrap();
            let mapping = Mapping::new(file.as_file(), file.path(), 0..100_000).unwrap();
            assert!(mapping.is_intact());
            file.as_file().set_len(kept).unwrap();
            assert_eq!(mapping.iter().map(|&byte| u64::from(byte)).sum::<u64>(), kept);
            assert!(!mapping.is_intact());
        }
    }
}
