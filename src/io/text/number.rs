//! Numbers as programs and spreadsheets write them.

use crate::data::is_missing;
use crate::io::Decimal;

/// Why a field has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unreadable {
    NotANumber,
    /// It is one number with a decimal point, and another with a decimal comma.
    Ambiguous,
}

/// How the numbers of one table are written, as far as is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notation {
    decimal: Option<Decimal>,
    /// Whether `1.234` may be a thousand and more, as long as the mark is not known.
    doubts_points: bool,
}

impl Notation {
    /// Takes the mark given, or that of the first of `fields` that can be read in only one way.
    pub(super) fn new<'a>(
        given: Option<Decimal>,
        delimiter: u8,
        fields: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (mut decimal, mut whole, mut marked) = (given, 0, 0);
        for field in fields.filter(|&field| field != "0") {
            if !field.contains(['.', ',']) {
                whole += usize::from(!is_missing(field));
                continue;
            }
            marked += 1;
            decimal =
                decimal.or(match (Decimal::Point.parse(field), Decimal::Comma.parse(field)) {
                    (Some(_), None) => Some(Decimal::Point),
                    (None, Some(_)) => Some(Decimal::Comma),
                    _ => None,
                });
            if decimal.is_some() {
                break;
            }
        }
        // Semicolons go with decimal commas, and counts that are mostly bare may have been grouped.
        let doubts_points =
            delimiter == b';' || (delimiter != b',' && (1..=whole).contains(&marked));
        Self { decimal, doubts_points }
    }

    /// A missing value is NaN.
    #[inline]
    pub(super) fn parse(self, field: &str) -> Result<f64, Unreadable> {
        match *field.as_bytes() {
            [digit @ b'0'..=b'9'] => Ok(f64::from(digit - b'0')),
            _ => self.parse_any(field),
        }
    }

    fn parse_any(self, field: &str) -> Result<f64, Unreadable> {
        let value = match self.decimal {
            Some(decimal) => decimal.parse(field),
            None if !self.doubts_points && !field.contains(',') => Decimal::Point.parse(field),
            None => match (Decimal::Point.parse(field), Decimal::Comma.parse(field)) {
                (Some(a), Some(b)) if a != b && !a.is_nan() => return Err(Unreadable::Ambiguous),
                (a, b) => a.or(b),
            },
        };
        value.or_else(|| is_missing(field).then_some(f64::NAN)).ok_or(Unreadable::NotANumber)
    }
}

impl Decimal {
    fn parse(self, field: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        if (self == Self::Point || !field.contains('.'))
            && let Ok(value) = field.parse()
        {
            return Some(value);
        }
        let field = field.replace('−', "-");
        let (sign, digits) = field.split_at(usize::from(field.starts_with(['-', '+'])));
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<&str> =
            whole.split([other, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let point = if digits.contains(mark) { "." } else { "" };
        are_thousands(&groups).then_some(())?;
        format!("{sign}{}{point}{fraction}", groups.concat()).parse().ok()
    }
}

/// Whether the parts of a whole number are one part, or groups such as 12, 345 and 678.
fn are_thousands(groups: &[&str]) -> bool {
    match groups {
        [first, rest @ ..] if !rest.is_empty() => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && rest.iter().all(|group| group.len() == 3)
                && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        }
        _ => true,
    }
}

/// Whether a field is a number under either decimal mark. A missing value is not.
pub(super) fn is_number(field: &str) -> bool {
    !is_missing(field) && [Decimal::Point, Decimal::Comma].iter().any(|d| d.parse(field).is_some())
}
