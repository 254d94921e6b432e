//! Times as the warehouses and their clients write them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const MICROS: i64 = 1_000_000;

/// The years 1970 to 9998, which a document can hold in any zone.
const PLAUSIBLE: std::ops::Range<i64> = 0..253_370_764_800 * MICROS;

/// Abbreviations that have one meaning, with their hours east of UTC. CST and IST have several.
const ZONES: [(&str, i64); 18] = [
    ("", 0),
    ("Z", 0),
    ("UTC", 0),
    ("GMT", 0),
    ("WET", 0),
    ("WEST", 1),
    ("BST", 1),
    ("CET", 1),
    ("CEST", 2),
    ("EET", 2),
    ("EEST", 3),
    ("JST", 9),
    ("EDT", -4),
    ("EST", -5),
    ("MDT", -6),
    ("MST", -7),
    ("PDT", -7),
    ("PST", -8),
];

/// Spellings in which the day cannot be taken for the month.
const OTHER_SPELLINGS: [&str; 3] =
    ["%Y/%m/%d %H:%M:%S%.f", "%d.%m.%Y %H:%M:%S%.f", "%a, %d %b %Y %H:%M:%S%.f"];

/// Microseconds since 1970. `local_offset` is asked for the seconds east of UTC of a zone that is not known.
pub(super) fn parse(text: &str, local_offset: impl FnOnce() -> Option<i64>) -> Result<i64, &'static str> {
    let time = match clock_and_zone(text) {
        Some((clock, zone)) => {
            let offset = offset_of(zone).or_else(local_offset);
            clock - MICROS * offset.ok_or("its time has an ambiguous or unknown zone; export times in UTC")?
        }
        None => since_epoch(text).ok_or(
            "its time is not in a form such as 2026-01-31 14:00:00 +0100; with the year last, a day can be \
             taken for a month",
        )?,
    };
    if PLAUSIBLE.contains(&time) { Ok(time) } else { Err("its time is before 1970 or after 9998") }
}

/// What the clock showed, as microseconds since 1970, and the text after it.
pub(super) fn clock_and_zone(text: &str) -> Option<(i64, &str)> {
    usual_clock_and_zone(text).or_else(|| any_clock_and_zone(text))
}

/// `2026-01-31 14:00:00.250`, which nearly every row has. It is read apart, for speed.
fn usual_clock_and_zone(text: &str) -> Option<(i64, &str)> {
    let (start, rest) = text.split_at_checked(19)?;
    let start = start.as_bytes();
    if !matches!([4, 7, 10, 13, 16].map(|at| start[at]), [b'-', b'-', b' ' | b'T', b':', b':']) {
        return None;
    }
    let add_digit =
        |number: i32, byte: &u8| byte.is_ascii_digit().then(|| 10 * number + i32::from(byte - b'0'));
    let number = |digits: &[u8]| digits.iter().try_fold(0, add_digit);
    let pair = |at: usize| number(&start[at..at + 2]).map(|number| number as i8);
    let fraction = rest.strip_prefix(['.', ',']).unwrap_or(rest);
    let (digits, zone) = fraction.split_at(fraction.bytes().take_while(u8::is_ascii_digit).count());
    let nanoseconds = 10_i32.pow(9_u32.checked_sub(digits.len() as u32)?) * number(digits.as_bytes())?;
    let year = number(&start[..4])? as i16;
    let clock = DateTime::new(year, pair(5)?, pair(8)?, pair(11)?, pair(14)?, pair(17)?, nanoseconds).ok()?;
    Some((since_1970(clock)?, zone.trim_ascii()))
}

fn since_1970(clock: DateTime) -> Option<i64> {
    Offset::UTC.to_timestamp(clock).ok().map(Timestamp::as_microsecond)
}

fn any_clock_and_zone(text: &str) -> Option<(i64, &str)> {
    let first_colon = text.bytes().position(|byte| byte == b':').unwrap_or(text.len());
    let is_of_clock = |byte: &u8| byte.is_ascii_digit() || b":.,".contains(byte);
    let end = first_colon + text[first_colon..].bytes().take_while(is_of_clock).count();
    let (clock, zone) = text.split_at(end);
    let clock: DateTime = if clock.as_bytes().get(4) == Some(&b'-') {
        clock.parse().ok()?
    } else {
        OTHER_SPELLINGS.iter().find_map(|spelling| DateTime::strptime(spelling, clock).ok())?
    };
    Some((since_1970(clock)?, zone.trim_ascii()))
}

/// Seconds east of UTC.
fn offset_of(zone: &str) -> Option<i64> {
    let (sign, digits) = match zone.as_bytes() {
        [b'+', digits @ ..] => (1, digits),
        [b'-', digits @ ..] => (-1, digits),
        _ => return ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(zone)).map(|zone| 3600 * zone.1),
    };
    let (hours, minutes) = match *digits {
        [a, b] => ([a, b], *b"00"),
        [a, b, c, d] | [a, b, b':', c, d] => ([a, b], [c, d]),
        _ => return None,
    };
    let number = |digits: [u8; 2]| str::from_utf8(&digits).ok()?.parse::<u8>().ok().map(i64::from);
    Some(sign * (3600 * number(hours)? + 60 * number(minutes)?))
}

/// Seconds, or their thousandths, millionths or billionths. The size tells which, for the years 2001 to 2286.
fn since_epoch(text: &str) -> Option<i64> {
    let number: f64 = text.parse().ok()?;
    let units = [(1e9, 1e6), (1e12, 1e3), (1e15, 1.0), (1e18, 1e-3)];
    let (_, micros) = units.into_iter().find(|(least, _)| (*least..10.0 * least).contains(&number))?;
    Some((number * micros).round() as i64)
}
