//! Reading through gzip and zstd.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use flate2::bufread::GzDecoder;

/// The largest window that `zstd --long` can be asked for is 2 GiB. Only a file that states it takes as much.
const LARGEST_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [("gz", Self::Gzip), ("zst", Self::Zstd)]
            .into_iter()
            .find(|(ending, _)| extension.eq_ignore_ascii_case(ending))
            .map(|pair| pair.1)
    }

    /// Compresses what `fill` writes.
    pub(crate) fn write(
        self,
        out: impl Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(out, flate2::Compression::default());
                fill(&mut encoder).and_then(|()| encoder.try_finish())
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                fill(&mut encoder).and_then(|()| encoder.do_finish())
            }
        }
    }

    /// What a regular file is compressed with, by its first bytes.
    pub(crate) fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let mut start = Vec::new();
        File::open(path)?.take(4).read_to_end(&mut start)?;
        Ok(Self::of_content(&start))
    }

    /// No JSON or SQL text starts with any of these marks.
    pub(crate) fn of_content(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Some(Self::Zstd),
            // A frame that decoders skip, which pzstd writes first.
            [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// Opens a file, or standard input for `-`, and undoes the compression that its name or its first bytes show.
pub(crate) fn open(path: &Path) -> io::Result<Box<dyn Read + Send>> {
    let source: Box<dyn Read + Send> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut reader = BufReader::with_capacity(64 << 10, source);
    Ok(match Compression::of_content(reader.fill_buf()?).or(Compression::of_name(path)) {
        None => Box::new(reader),
        Some(Compression::Gzip) => Box::new(Explained(GzipMembers(Some(GzDecoder::new(reader))), "gzip")),
        Some(Compression::Zstd) => {
            let mut decoder = zstd::Decoder::with_buffer(reader)?;
            decoder.window_log_max(LARGEST_WINDOW_LOG)?;
            Box::new(Explained(decoder, "zstd"))
        }
    })
}

/// Reads one gzip member after another. Tapes and some uploaders pad a member with zeros, which flate2 refuses.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let length = member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// Tells whether anything follows them.
fn skip_zeros(reader: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = reader.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => reader.consume(zeros),
        }
    }
}

/// Says in a decoder's errors which format is broken.
struct Explained<R>(R, &'static str);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            io::ErrorKind::UnexpectedEof => io::Error::other(format!("the {} data is cut off", self.1)),
            _ => io::Error::other(format!("the {} data is damaged: {error}", self.1)),
        })
    }
}
